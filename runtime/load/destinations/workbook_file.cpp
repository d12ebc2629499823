#include "runtime/load/destinations/workbook_file.h"

#include "runtime/connectors/excel/package.h"
#include "runtime/values/formats/plain_text.h"
#include "runtime/values/lazy.h"

#include <QRegularExpression>

#include <xlsxwriter.h>

namespace millrace {
namespace {

using m::Kind;

constexpr double wideEnoughForDates = 19;
const QString sheetPart = "xl/worksheets/sheet1.xml";

/// Days as Excel counts them. Empty for what it cannot show: an offset, a negative time, a part of a millisecond, or a
/// day before its false 29 February 1900.
std::optional<double> serialOf(const m::Value& value) {
    constexpr m::Ticks dayZero = (m::unixEpochDay - 25'569) * m::ticksPerDay;
    constexpr int firstSoundDay = 61;
    const bool isDated = value.is(Kind::Date) || value.is(Kind::DateTime);
    if (!isDated && !value.is(Kind::Time) && !value.is(Kind::Duration)) {
        return std::nullopt;
    }
    if (value.ticks() % (m::ticksPerSecond / 1000) != 0) {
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

bool isExcelNumber(const m::Value& value) {
    constexpr double tooLarge = 1e308;
    return value.is(Kind::Number) && value.number().fitsDouble() &&
           (value.real() == 0 || (std::isnormal(value.real()) && std::abs(value.real()) < tooLarge));
}

/// With Excel's escapes for the characters that XML lacks and the library lets through.
QByteArray cellText(const QString& text) {
    static const QRegularExpression escapeStart("_(?=x[0-9A-Fa-f]{4}_)");
    const auto isLacked = [](QChar unit) { return unit.isNull() || unit.unicode() >= 0xFFFE; };
    if (!text.contains(u"_x") && std::ranges::none_of(text, isLacked)) {
        return text.toUtf8();
    }
    QString escaped;
    for (qsizetype at = 0; at < text.size(); ++at) {
        const QChar unit = text.at(at);
        const bool startsEscape = unit == '_' && escapeStart.match(text.mid(at, 7)).capturedStart() == 0;
        escaped += startsEscape || isLacked(unit) ? QString::asprintf("_x%04X_", unit.unicode()) : QString(unit);
    }
    return escaped.toUtf8();
}

/// Whether the workbook is as `WorkbookFile` leaves one, under whatever name. Any program that saves it again shares
/// its texts or writes its widths in another way.
bool isUntouched(const excel::Package& package) {
    if (!package.parts().contains(sheetPart) || package.parts().contains("xl/sharedstrings.xml")) {
        return false;
    }
    std::string start;
    package.unpack(sheetPart, [&](std::string_view piece) { start = start.empty() ? std::string(piece) : start; });
    return start.find(R"(<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>)") !=
               std::string::npos &&
           start.find(R"( width="19.7109375" customWidth="1"/></cols>)") != std::string::npos;
}

QStringList sheetsOf(const excel::Package& package) {
    const std::vector<excel::Relationship> top = package.relationshipsOf({});
    const auto main = std::ranges::find(top, "officeDocument", &excel::Relationship::type);
    if (main == top.end()) {
        throw package.unreadable("it has no workbook inside");
    }
    QStringList sheets;
    package.read(main->part, {[&](std::string_view name, const excel::Attributes& attributes) {
                     if (name == "sheet") {
                         sheets << attributes.text("name");
                     }
                 }});
    return sheets;
}

/// The library makes each part in a temporary file, and packs that whether or not all of it could be written.
bool isComplete(const QString& path, qint64 rowBytes) {
    try {
        const excel::Package package(path);
        for (const QString& part : package.parts()) {
            if (part != sheetPart) {
                package.read(part, {});
            }
        }
        constexpr std::string_view closing = "</worksheet>";
        qint64 size = 0;
        std::string end;
        package.unpack(sheetPart, [&](std::string_view piece) {
            size += std::ssize(piece);
            end.append(piece).erase(0, end.size() - std::min(end.size(), closing.size()));
        });
        return size > rowBytes && end == closing;
    } catch (const m::Error&) {
        return false;
    }
}

} // namespace

struct WorkbookFile::State {
    lxw_error write(lxw_row_t row, lxw_col_t column, const m::Value& value) {
        if (value.isNull()) {
            // A last row of nulls is there only if the sheet's dimension takes it in.
            return column == 0 ? worksheet_write_blank(sheet, row, column, plain) : LXW_NO_ERROR;
        }
        if (value.is(Kind::Logical)) {
            return worksheet_write_boolean(sheet, row, column, int(value.logical()), nullptr);
        }
        if (isExcelNumber(value)) {
            return worksheet_write_number(sheet, row, column, value.real(), nullptr);
        }
        if (const std::optional<double> serial = serialOf(value)) {
            return worksheet_write_number(sheet, row, column, *serial, formats.at(value.kind()));
        }
        return worksheet_write_string(sheet, row, column, cellText(m::toPlainText(value)).constData(),
                                      row == 0      ? header
                                      : column == 0 ? plain
                                                    : nullptr);
    }

    Failure noRoom(int cause) const {
        return Failure(
            "Could not write '" + name + "' by way of the temporary folder '" + QFile::decodeName(temporaryFolder) +
            "': " + (cause == 0 ? "it was cut short, so see whether that has room" : qt_error_string(cause)) + ".");
    }

    QString name;
    QString draft;
    QByteArray temporaryFolder = QFile::encodeName(QDir::tempPath());
    lxw_workbook* workbook = nullptr;
    lxw_worksheet* sheet = nullptr;
    lxw_format* header = nullptr;
    lxw_format* plain = nullptr;
    std::map<Kind, lxw_format*> formats;
};

WorkbookFile::WorkbookFile(const QString& draft, QString name) : state_(new State{std::move(name), draft}) {
    lxw_workbook_options options{.constant_memory = LXW_TRUE, .tmpdir = state_->temporaryFolder.data()};
    state_->workbook = workbook_new_opt(QFile::encodeName(draft).constData(), &options);
    state_->sheet = workbook_add_worksheet(state_->workbook, sheetName(state_->name).constData());
    if (state_->sheet == nullptr) {
        const int cause = errno;
        lxw_workbook_free(state_->workbook);
        throw state_->noRoom(cause);
    }
    state_->header = workbook_add_format(state_->workbook);
    format_set_bold(state_->header);
    state_->plain = workbook_add_format(state_->workbook);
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

void WorkbookFile::checkReplaceable(const QString& path) {
    if (QFileInfo(path).size() == 0) {
        return;
    }
    const QString advice = " Load into a file of its own, or move this one away.";
    try {
        const excel::Package package(path);
        QStringList others = sheetsOf(package);
        const bool single = others.size() == 1;
        others.removeIf([own = QString::fromUtf8(sheetName(path))](const QString& sheet) {
            return sheet.compare(own, Qt::CaseInsensitive) == 0;
        });
        if (!others.isEmpty() && !(single && isUntouched(package))) {
            throw Failure("Replacing '" + path + "' would delete its sheet" + (others.size() == 1 ? " '" : "s '") +
                          others.join("', '") + "'." + advice);
        }
    } catch (const m::Error&) {
        throw Failure("'" + path +
                      "' cannot be read as a workbook, so there is no telling what replacing it would delete. "
                      "It may have a password." +
                      advice);
    }
}

void WorkbookFile::write(const m::Row& row, qint64 number) {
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
    if (std::ferror(state_->sheet->optimize_tmpfile) != 0) {
        throw state_->noRoom(errno);
    }
}

void WorkbookFile::finish() {
    lxw_worksheet_write_single_row(state_->sheet); // The last one.
    FILE* const rows = state_->sheet->optimize_tmpfile;
    if (std::fflush(rows) != 0 || std::ferror(rows) != 0) {
        throw state_->noRoom(errno);
    }
    const qint64 rowBytes = std::ftell(rows);
    errno = 0;
    const lxw_error error = workbook_close(std::exchange(state_->workbook, nullptr));
    const int cause = errno == ENOSPC || errno == EFBIG || errno == EDQUOT ? errno : 0;
    if (error != LXW_NO_ERROR) {
        throw Failure("Could not write '" + state_->name +
                      "': " + (cause == 0 ? QString::fromUtf8(lxw_strerror(error)) : qt_error_string(cause) + '.'));
    }
    if (!isComplete(state_->draft, rowBytes)) {
        throw state_->noRoom(cause);
    }
}

} // namespace millrace
