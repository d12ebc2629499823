#include "runtime/connectors/excel/writing/workbook_writer.h"
#include "runtime/load/destinations/error_rows.h"
#include "runtime/load/destinations/file_rows.h"
#include "runtime/load/destinations/target.h"
#include "runtime/values/context/context.h"

#include <QDir>
#include <QLockFile>
#include <QRegularExpression>

namespace millrace {
namespace {

QString sheetNamedAfter(const QString& path) {
    static const QRegularExpression forbidden(R"([\[\]:*?/\\']|[^\x20-\x{FFFF}])");
    constexpr qsizetype longest = 31;
    const QString name = QFileInfo(path).completeBaseName().replace(forbidden, "_").left(longest);
    return name.isEmpty() || name.compare("History", Qt::CaseInsensitive) == 0 ? "Sheet1" : name;
}

/// One sheet or table of a workbook, whose other parts stay. Or else all of a workbook, which has one sheet.
class WorkbookTarget final : public Target {
public:
    WorkbookTarget(const QString& file, const std::optional<excel::WorkbookItem>& item)
        : item_(item.value_or(excel::WorkbookItem{sheetNamedAfter(file)})), isWhole_(!item) {
        path = file;
        item_.checkName();
    }

    Fitted fit(const m::Table& table, const KnownTypes& /*known*/) const override {
        checkedFacts();
        checkFlat(table);
        return {&table};
    }

    void write(const Fitted& fitted, const std::optional<FastCopy>& /*fastCopy*/) override {
        startDraftOf(path, draft_);
        stored_.emplace(draft_->scratch() + "-rows", path, fitted.rows->schema(), !isWhole_ && checkedFacts().from1904);
        rows = readFlatRows(*fitted.rows, [this](const m::Row& row, qint64) { stored_->add(row); });
        build();
    }

    // Another query, or Excel, may have saved the workbook since it was copied.
    void commit() override {
        const QFileInfo file(realPathOf(path));
        QLockFile lock(file.dir().filePath(".millrace-" + file.fileName() + ".lock"));
        lock.setStaleLockTime(0);
        for (constexpr int waitMs = 100; !lock.tryLock(waitMs); m::checkCancelled()) {
            if (lock.error() != QLockFile::LockFailedError) {
                throw Failure("Could not write '" + path + "': its folder takes no new file.");
            }
        }
        if (platform::changeStamp(file.filePath()) != copied_) {
            checkedFacts();
            build();
        }
        for (const QString& marker : {QString("~$" + file.fileName()), QString(".~lock." + file.fileName() + '#')}) {
            if (file.dir().exists(marker)) {
                throw Failure("'" + path + "' is open, and saving it would undo the load. Close it, or delete '" +
                              marker + "' beside it if no program has it open.");
            }
        }
        replaceWithDraft(path, *draft_);
    }

    std::unique_ptr<Target> forErrors(bool add) const override {
        const QString errors = errorsFileOf(path);
        // They go to a sheet even from a table, whose columns could not change with the query's.
        constexpr qsizetype longestName = 31;
        const excel::WorkbookItem sheet{item_.name.left(longestName)};
        if (!add && !(isWhole_ ? QFile::exists(errors)
                               : excel::factsOf(errors).sheets.contains(sheet.name, Qt::CaseInsensitive))) {
            return nullptr;
        }
        return workbookTarget(errors, isWhole_ ? std::nullopt : std::optional(sheet));
    }

private:
    void build() {
        copied_ = platform::changeStamp(realPathOf(path));
        excel::writeWorkbook(isWhole_ ? QString() : realPathOf(path), draft_->scratch(), path, item_, *stored_);
        bytes = QFileInfo(draft_->scratch()).size();
    }

    /// Throws a Failure if replacing the whole file would delete anything but the sheet that takes its place.
    excel::WorkbookFacts checkedFacts() const {
        const QString advice = isWhole_ ? " Name a sheet or a table to load, or move this file away." : "";
        try {
            excel::WorkbookFacts facts = excel::factsOf(path);
            QStringList others = isWhole_ ? facts.sheets : QStringList();
            others.removeIf([this](const QString& sheet) {
                return QStringList{item_.name, QFileInfo(path).completeBaseName()}.contains(sheet, Qt::CaseInsensitive);
            });
            if (!others.isEmpty()) {
                throw Failure("Replacing '" + path + "' would delete its sheet" + (others.size() == 1 ? " '" : "s '") +
                              others.join("', '") + "'." + advice);
            }
            return facts;
        } catch (const m::Error&) {
            throw Failure("'" + path + "' cannot be read as a workbook, so it is left alone. It may have a password.");
        }
    }

    excel::WorkbookItem item_;
    bool isWhole_;
    std::optional<Draft> draft_;
    std::optional<excel::StoredRows> stored_;
    QString copied_; ///< The stamp of the workbook that the draft was made from.
};

} // namespace

std::unique_ptr<Target> workbookTarget(const QString& path, const std::optional<excel::WorkbookItem>& item) {
    return std::make_unique<WorkbookTarget>(path, item);
}

} // namespace millrace
