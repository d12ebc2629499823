#include "runtime/connectors/csv/reader.h"
#include "runtime/values/binary.h"

namespace millrace::csv {

m::Error BlockCutter::firstFault() const {
    const auto whole = std::make_shared<Source>(*source_);
    whole->skippedRows = 0;
    BlockCutter again(whole);
    std::vector<std::string_view> texts(whole->width);
    qint64 row = 0;
    qint64 linesBefore = 0;
    for (Block block; again.next(block);) {
        const std::string original = block.buffer.substr(0, block.end);
        while (!block.atEnd()) {
            const size_t start = block.position;
            const bool skipped = ++row <= source_->skippedRows;
            std::ranges::fill(texts, std::string_view());
            const size_t fields = skipped ? skipRow(block, whole->dialect)
                                          : splitRow(block, whole->dialect, texts.data(), texts.size(), 1);
            if (!skipped && !block.metFault()) {
                if (!whole->dropsExtraFields && std::cmp_greater(fields, whole->width)) {
                    block.noteFault(Fault::TooWide, start);
                } else if (fillsEmptyField(*whole, texts.data(), 1)) {
                    block.noteFault(Fault::NotEmpty, start);
                }
            }
            if (block.metFault()) {
                const qint64 line = linesBefore + text::countLineBreaks(original.substr(0, block.faultAt)) + 1;
                const QString place = QString("Row %1").arg(row) + (line == row ? "" : QString(" (line %1)").arg(line));
                return again.describe(block, original, place, fields);
            }
        }
        linesBefore += text::countLineBreaks(original);
    }
    return {"DataSource.Error", "Could not read " + text::nameOf(whole->content.binary()) +
                                    ": it changed while it was being read. Try again."};
}

m::Error BlockCutter::describe(const Block& block, std::string_view original, const QString& place,
                               size_t fields) const {
    const QString row = place + " of " + text::nameOf(source_->content.binary());
    switch (block.fault) {
    case Fault::Encoding:
        return reader_.value().invalid(place, original, block.faultAt);
    case Fault::OpenQuote:
        return m::dataFormatError(
            row + " has a quote that is never closed, at '" + text::excerpt(original, block.faultAt) +
            "'. Mend the file, or set QuoteStyle to QuoteStyle.None, with which every line is a row.");
    case Fault::StrayQuote:
        return m::dataFormatError(row + " has text after a closing quote, at '" +
                                  text::excerpt(original, block.faultAt) +
                                  "'. Mend the file, or open the source's settings to choose how quotes are read.");
    case Fault::NotEmpty:
        return m::dataFormatError(row + " has a value in a column that the query removes as empty. Delete that step "
                                        "to keep the column.");
    case Fault::TooLong:
        return m::dataFormatError(row + " is longer than 256 MB. Look there for a quote that is never closed.");
    default:
        return m::dataFormatError("There were more columns in the result than expected. " + row +
                                  QString(" has %1, not %2. Set Columns to %1.").arg(fields).arg(source_->width));
    }
}

} // namespace millrace::csv
