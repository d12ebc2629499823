#include "runtime/connectors/csv/source.h"
#include "runtime/values/binary.h"
#include "tests/fuzz/fuzzer.h"

using namespace millrace;

namespace {

/// Empty if the text is refused.
std::optional<QList<QStringList>> rowsOf(csv::Source source, const QByteArray& text) {
    source.content = m::makeBinary(text);
    try {
        source.width = source.width > 0 ? source.width : csv::sample(source).width;
        QList<QStringList> rows;
        m::Row row;
        for (const m::RowCursor next = csv::openRows(std::make_shared<csv::Source>(source)); next(row);) {
            require(std::ssize(row) == source.width, "a row has a cell for each column");
            std::ranges::transform(row, std::back_inserter(rows.emplace_back()),
                                   [](const m::Lazy& cell) { return cell.get().text(); });
        }
        return rows;
    } catch (const m::Error&) {
        return std::nullopt;
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size == 0) {
        return 0;
    }
    // The first byte chooses how the rest is read.
    const std::vector<std::vector<std::string>> delimiters = {{","}, {";", "::"}, {}, {"é"}};
    const int choice = data[0];
    const csv::Source source{
        .codePage = (choice & 32) != 0   ? 1252
                    : (choice & 64) != 0 ? 1200
                                         : 65001,
        .dialect = {delimiters[choice & 3], (choice & 4) == 0, (choice & 8) != 0, (choice & 16) != 0},
        .skippedRows = choice >> 7};
    const std::optional<QList<QStringList>> rows = rowsOf(source, bytesOf(data + 1, size - 1));
    if (!rows || rows->isEmpty() || rows->front().isEmpty()) {
        return 0;
    }
    QByteArray quoted;
    for (QStringList row : *rows) {
        quoted += '"' + row.replaceInStrings("\"", "\"\"").join("\",\"").toUtf8() + "\"\r\n";
    }
    require(rowsOf({.width = int(rows->front().size())}, quoted) == rows, "any cells can be quoted and read again");
    return 0;
}
