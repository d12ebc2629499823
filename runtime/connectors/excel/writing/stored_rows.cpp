#include "runtime/connectors/excel/writing/stored_rows.h"

#include "model/failure.h"
#include "runtime/connectors/excel/sheet.h"
#include "runtime/values/formats/plain_text.h"
#include "runtime/values/lazy.h"
#include "runtime/values/type.h"

#include <QDataStream>
#include <QLocale>

namespace millrace::excel {
namespace {

using m::Kind;
using Type = StoredCell::Type;

constexpr qsizetype longestText = 32'767;

/// Days as Excel counts them. Empty for what it cannot show: an offset, a negative time, a part of a millisecond, or a
/// day before its calendar starts or before its false 29 February 1900.
std::optional<double> serialOf(const m::Value& value, bool from1904) {
    constexpr int daysTo1904 = 1462;
    constexpr int firstSoundDay = 61;
    const m::Ticks dayZero = (m::unixEpochDay - 25'569 + (from1904 ? daysTo1904 : 0)) * m::ticksPerDay;
    const bool isDated = value.is(Kind::Date) || value.is(Kind::DateTime);
    if ((!isDated && !value.is(Kind::Time) && !value.is(Kind::Duration)) ||
        value.ticks() % (m::ticksPerSecond / 1000) != 0) {
        return std::nullopt;
    }
    const double days = double(value.ticks() - (isDated ? dayZero : 0)) / m::ticksPerDay;
    return days >= (isDated && !from1904 ? firstSoundDay : 0) ? std::optional(days) : std::nullopt;
}

bool isExcelNumber(const m::Value& value) {
    constexpr double tooLarge = 1e308;
    return value.is(Kind::Number) && value.number().fitsDouble() &&
           (value.real() == 0 || (std::isnormal(value.real()) && std::abs(value.real()) < tooLarge));
}

StoredCell numberCell(double number, CellFormat format) {
    return {Type::Number, format, QByteArray::number(number, 'g', QLocale::FloatingPointShortest)};
}

StoredCell textCell(const QString& text, CellFormat format) {
    return {text.isEmpty() ? Type::Blank : Type::Text, format, escaped(text).toHtmlEscaped().toUtf8()};
}

Failure tooBig() {
    return Failure("A sheet holds at most 1,048,575 rows of 16,384 columns. Load into a .csv or .parquet file.");
}

} // namespace

StoredCell StoredCell::heading(const QString& name) {
    return textCell(name, CellFormat::Heading);
}

StoredRows::StoredRows(const QString& path, QString name, const m::Schema& schema, bool from1904)
    : file_(path), name_(std::move(name)), columns_(schema.names->list()), from1904_(from1904) {
    if (columns_.size() > columnCount) {
        throw tooBig();
    }
    for (const m::Column& column : schema.columns) {
        const QString& claim = column.type.type().claim;
        numberFormats_.push_back(claim == "Currency.Type"     ? CellFormat::Money
                                 : claim == "Percentage.Type" ? CellFormat::Percentage
                                                              : CellFormat::General);
    }
    check(file_.open(QIODevice::ReadWrite | QIODevice::NewOnly));
}

void StoredRows::add(const m::Row& row) {
    if (++count_ >= rowCount) {
        throw tooBig();
    }
    QDataStream out(&file_);
    for (qsizetype column = 0; column < columns_.size(); ++column) {
        const StoredCell cell = cellOf(row[column].get(), column);
        out << cell.type << cell.format << cell.xml;
    }
    check(out.status() == QDataStream::Ok);
}

void StoredRows::read(const std::function<void(const std::vector<StoredCell>&)>& take) {
    check(file_.flush() && file_.seek(0));
    QDataStream in(&file_);
    std::vector<StoredCell> cells(columns_.size());
    for (int row = 0; row < count_; ++row) {
        for (StoredCell& cell : cells) {
            in >> cell.type >> cell.format >> cell.xml;
        }
        check(in.status() == QDataStream::Ok);
        take(cells);
    }
}

StoredCell StoredRows::cellOf(const m::Value& value, qsizetype column) const {
    static const std::map<Kind, CellFormat> timeFormats{{Kind::Date, CellFormat::Date},
                                                        {Kind::DateTime, CellFormat::DateTime},
                                                        {Kind::Time, CellFormat::Time},
                                                        {Kind::Duration, CellFormat::Elapsed}};
    if (value.isNull()) {
        return {};
    }
    if (value.is(Kind::Logical)) {
        return {Type::Logical, CellFormat::General, value.logical() ? "1" : "0"};
    }
    if (isExcelNumber(value)) {
        return numberCell(value.real(), numberFormats_[column]);
    }
    if (const std::optional<double> serial = serialOf(value, from1904_)) {
        return numberCell(*serial, timeFormats.at(value.kind()));
    }
    const QString text = m::toPlainText(value);
    if (text.size() > longestText) {
        throw Failure(QString("Row %1 has more in column %2 than the 32,767 characters that a cell of Excel holds.")
                          .arg(count_)
                          .arg(column + 1));
    }
    return textCell(text, CellFormat::General);
}

void StoredRows::check(bool done) const {
    if (!done) {
        // Qt keeps no cause for a write that was done in part.
        throw Failure("Could not write '" + name_ +
                      "': " + (file_.isOpen() ? qt_error_string(errno) : file_.errorString()) + '.');
    }
}

} // namespace millrace::excel
