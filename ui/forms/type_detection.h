#pragma once

#include "ui/forms/form_context.h"

namespace millrace::ui {

/// The values of a change of type, as Get data would propose them for the first rows of the selected columns, or of
/// all. A later value that its type would change is an error. Blocks. Throws a Failure if there is nothing to change.
transforms::Values detectedTypes(const FormContext& context, const std::stop_token& stop);

} // namespace millrace::ui
