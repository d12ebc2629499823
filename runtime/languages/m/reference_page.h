#pragma once

#include <QString>

namespace millrace::m {

/// Markdown that lists the standard library by family, with each name's declaration and description.
QString referencePage();

} // namespace millrace::m
