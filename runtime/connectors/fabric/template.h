#pragma once

#include <QString>

namespace millrace::fabric {

/// Makes a dataflow of a Power Query template, a .pqt file, and returns its folder. Its name is the template's, with a
/// number if that is taken. Throws a Failure, and then leaves nothing.
QString importTemplate(const QString& file, const QString& workspace);

} // namespace millrace::fabric
