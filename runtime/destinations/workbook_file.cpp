#include "runtime/destinations/workbook_file.h"

#include "runtime/m/formats/plain_text.h"
#include "runtime/m/values/lazy.h"

#include <QRegularExpression>

#include <xlsxwriter.h>

namespace millrace {
namespace {

using m::Kind;

/// Days as Excel counts them. Empty for what it cannot show: an offset, a negative time, or a day before its false
/// 29 February 1900.
std::optional<double> serialOf(const m::Value& value) {
    constexpr m::Ticks dayZero = (m::unixEpochDay - 25'569) * m::ticksPerDay;
    constexpr int firstSoundDay = 61;
    const bool isDated = value.is(Kind::Date) || value.is(Kind::DateTime);
    if (!isDated && !value.is(Kind::Time) && !value.is(Kind::Duration)) {
        return std::nullopt;
    }
    const double days = double(value.ticks() - (isDated ? dayZero : 0)) / m::ticksPerDay;
    return days >= (isDated ? firstSoundDay : 0) ? std::optional(days) : std::nullopt;
}

QByteArray sheetName(const QString& path) {
    static const QRegularExpression forbidden(R"([\[\]:*?/\\']|[^\x20-\x{FFFF}])");
    const QString name = QFileInfo(path).completeBaseName().replace(forbidden, "_").left(LXW_SHEETNAME_MAX);
    return name.isEmpty() ? "Sheet1" : name.toUtf8();
}

} // namespace

struct WorkbookFile::State {
    lxw_error write(lxw_row_t row, lxw_col_t column, const m::Value& value) {
        static const QRegularExpression escape("_(x[0-9A-Fa-f]{4}_)");
        if (value.isNull()) {
            return LXW_NO_ERROR;
        }
        if (value.is(Kind::Logical)) {
            return worksheet_write_boolean(sheet, row, column, int(value.logical()), nullptr);
        }
        if (value.is(Kind::Number) && std::isfinite(value.real()) && value.number().fitsDouble()) {
            return worksheet_write_number(sheet, row, column, value.real(), nullptr);
        }
        if (const std::optional<double> serial = serialOf(value)) {
            return worksheet_write_number(sheet, row, column, *serial, formats.at(value.kind()));
        }
        const QString text = m::toPlainText(value).replace(escape, "_x005F_\\1").replace(QChar(0), "_x0000_");
        return worksheet_write_string(sheet, row, column, qUtf8Printable(text), row == 0 ? header : nullptr);
    }

    QString name;
    lxw_workbook* workbook = nullptr;
    lxw_worksheet* sheet = nullptr;
    lxw_format* header = nullptr;
    std::map<Kind, lxw_format*> formats;
};

WorkbookFile::WorkbookFile(const QString& draft, QString name) : state_(new State{std::move(name)}) {
    lxw_workbook_options options{.constant_memory = LXW_TRUE};
    state_->workbook = workbook_new_opt(QFile::encodeName(draft).constData(), &options);
    state_->sheet = workbook_add_worksheet(state_->workbook, sheetName(state_->name).constData());
    if (state_->sheet == nullptr) {
        lxw_workbook_free(state_->workbook);
        throw Failure("Could not write '" + state_->name + "': a temporary file cannot be made.");
    }
    state_->header = workbook_add_format(state_->workbook);
    format_set_bold(state_->header);
    for (const auto& [kind, pattern] :
         {std::pair(Kind::Date, "yyyy-mm-dd"), std::pair(Kind::DateTime, "yyyy-mm-dd hh:mm:ss"),
          std::pair(Kind::Time, "hh:mm:ss"), std::pair(Kind::Duration, "[h]:mm:ss")}) {
        format_set_num_format(state_->formats[kind] = workbook_add_format(state_->workbook), pattern);
    }
    worksheet_freeze_panes(state_->sheet, 1, 0);
}

WorkbookFile::~WorkbookFile() {
    if (state_->workbook != nullptr) {
        workbook_close(state_->workbook); // Only this closes its temporary files.
    }
}

void WorkbookFile::write(const plan::Row& row, qint64 number) {
    constexpr double wideEnoughForDates = 19;
    if (number >= LXW_ROW_MAX || row.size() > LXW_COL_MAX) {
        throw Failure("A sheet holds at most 1,048,575 rows of 16,384 columns. Load into a .csv or .parquet file.");
    }
    if (number == 0 && !row.empty()) {
        worksheet_set_column(state_->sheet, 0, lxw_col_t(row.size() - 1), wideEnoughForDates, nullptr);
    }
    for (size_t column = 0; column < row.size(); ++column) {
        if (state_->write(lxw_row_t(number), lxw_col_t(column), row[column].get()) != LXW_NO_ERROR) {
            throw Failure(QString("Row %1 has more in column %2 than the 32,767 characters that a cell of Excel holds.")
                              .arg(number)
                              .arg(column + 1));
        }
    }
}

void WorkbookFile::finish() {
    if (const lxw_error error = workbook_close(std::exchange(state_->workbook, nullptr)); error != LXW_NO_ERROR) {
        throw Failure("Could not write '" + state_->name + "': " + QString::fromUtf8(lxw_strerror(error)));
    }
}

} // namespace millrace
