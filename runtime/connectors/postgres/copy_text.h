#pragma once

#include <QByteArray>

#include <span>
#include <string_view>
#include <vector>

/// The text format of COPY.
namespace millrace::database::postgres {

/// Adds the cells of a line that ends in a line feed. They lie in the line, which changes. A null one has no data.
void splitCopyLine(std::span<char> line, std::vector<std::string_view>& cells);

/// Adds a cell to a line.
void appendEscaped(QByteArray& line, const QByteArray& cell);

} // namespace millrace::database::postgres
