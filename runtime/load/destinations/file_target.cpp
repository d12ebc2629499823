#include "model/dataflow/query.h"
#include "runtime/load/destinations/error_rows.h"
#include "runtime/load/destinations/file_rows.h"
#include "runtime/load/destinations/target.h"
#include "runtime/platform/remote_storage.h"
#include "runtime/query/evaluator/arguments.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/formats/plain_text.h"
#include "runtime/values/text/code_pages.h"

namespace millrace {
namespace {

struct CsvFormat {
    QString delimiter = ",";
    int codePage = text::utf8CodePage;
    bool marksUtf8 = false;

    /// Empty for Parquet.
    static std::optional<CsvFormat> of(const QString& path, const m::Value& configuration) {
        const QString extension = QFileInfo(path).suffix().toLower();
        if (configuration.isNull() && extension == "parquet") {
            return std::nullopt;
        }
        if (configuration.isNull() && extension != "csv") {
            throw Failure("A file destination must end in .csv, .parquet or .xlsx, or have a Csv.OutputConfiguration.");
        }
        const m::Options options(configuration, "Csv.OutputConfiguration",
                                 {"Delimiter", "Encoding", "IncludeByteOrderMark"});
        CsvFormat format;
        format.delimiter = options["Delimiter"].isNull() ? format.delimiter : options["Delimiter"].text();
        format.codePage = options["Encoding"].isNull() ? format.codePage : int(options["Encoding"].integer());
        format.marksUtf8 = options.flag("IncludeByteOrderMark");
        return format;
    }
};

/// Lines of text, in an encoding that must be able to hold them.
class CsvFile {
public:
    CsvFile(const QString& draft, QString name, CsvFormat format)
        : file_(draft), name_(std::move(name)), format_(std::move(format)) {
        check(file_.open(QIODevice::NewOnly));
    }

    /// Row 0 is the header.
    void write(const m::Row& row, qint64 number) {
        const QString line = m::csvLine(row, format_.delimiter);
        const bool utf8 = format_.codePage == text::utf8CodePage;
        const QByteArray bytes = utf8 ? (number == 0 && format_.marksUtf8 ? u'\uFEFF' + line : line).toUtf8()
                                      : text::encode(line, format_.codePage, number == 0);
        if (!utf8 && text::decode(bytes, format_.codePage) != line) {
            throw Failure((number == 0 ? "The header" : "Row " + QString::number(number)) +
                          QString(" has a character that the encoding %1 lacks. Choose UTF-8.").arg(format_.codePage));
        }
        check(file_.write(bytes) == bytes.size());
    }

    void finish() { check(file_.flush()); }

private:
    void check(bool done) const {
        if (!done) {
            // Qt keeps no cause for a write that was done in part.
            const QString cause = file_.isOpen() ? qt_error_string(errno) : file_.errorString();
            throw Failure("Could not write '" + name_ + "': " + cause + ".");
        }
    }

    QFile file_;
    QString name_;
    CsvFormat format_;
};

/// Whether a CSV or Parquet file has the columns of rows that were set aside: in its first line, or in its footer.
bool holdsErrorRows(const QString& path, const std::optional<CsvFormat>& csv) {
    constexpr qint64 reach = 4 << 20;
    QByteArray bytes;
    try {
        bytes =
            platform::storageOf(path).read(path, csv ? 0 : std::max<qint64>(0, platform::sizeOf(path) - reach), reach);
    } catch (const platform::Unreadable&) {
        return false;
    }
    return bytes.contains("Error_reason") || (csv && text::decode(bytes, csv->codePage).contains("Error_reason"));
}

/// A file keeps the order of its rows, and is replaced whole.
class FileTarget final : public Target {
public:
    FileTarget(const QString& file, std::optional<CsvFormat> csv) : csv_(std::move(csv)) { path = file; }

    Fitted fit(const m::Table& table, const KnownTypes& known) const override {
        if (!csv_) {
            return fitColumns(table, fieldsFor(table, known), known);
        }
        checkFlat(table);
        return {&table};
    }

    void write(const Fitted& fitted, const std::optional<FastCopy>& /*fastCopy*/) override {
        startDraftOf(path, draft_);
        if (csv_) {
            CsvFile file(draft_->scratch(), path, *csv_);
            const QStringList& names = fitted.rows->names()->list();
            file.write({names.begin(), names.end()}, 0);
            rows = readFlatRows(*fitted.rows, [&file](const m::Row& row, qint64 number) { file.write(row, number); });
            file.finish();
        } else {
            rows = plan::exportInOrder(*fitted.rows, fitted.stored, draft_->scratch()).rows;
        }
        bytes = QFileInfo(draft_->scratch()).size();
    }

    void commit() override { replaceWithDraft(path, *draft_); }

    std::unique_ptr<Target> forErrors(bool add) const override {
        const QString errors = errorsFileOf(path);
        const bool foreign = platform::sizeOf(errors) > 0 && !holdsErrorRows(errors, csv_);
        if (foreign && add) {
            throw Failure("The rows with errors would replace '" + errors +
                          "', which holds something else. Move it away.");
        }
        return add || (platform::storageOf(errors).exists(errors) && !foreign)
                   ? std::make_unique<FileTarget>(errors, csv_)
                   : nullptr;
    }

private:
    std::optional<CsvFormat> csv_;
    std::optional<Draft> draft_;
};

} // namespace

std::unique_ptr<Target> fileTarget(const QString& path, const std::optional<excel::WorkbookItem>& item,
                                   const Destination& destination, const m::Value& format) {
    if (destination.method != UpdateMethod::Replace || !destination.upsertKeys.isEmpty()) {
        throw Failure("A file destination is replaced whole. To append or upsert, load into a table.");
    }
    if (platform::storageOf(path).describe(path).value_or(platform::Entry()).isFolder) {
        throw Failure("The destination '" + path + "' is a folder, not a file.");
    }
    if (item || (format.isNull() && path.endsWith(".xlsx", Qt::CaseInsensitive))) {
        if (platform::remoteStorageOf(path) != nullptr) {
            throw Failure("A workbook cannot be loaded in object storage. Load a .csv or .parquet file there.");
        }
        return workbookTarget(path, item);
    }
    return std::make_unique<FileTarget>(path, CsvFormat::of(path, format));
}

} // namespace millrace
