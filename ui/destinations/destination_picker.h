#pragma once

#include "model/edits/destination_edits.h"
#include "runtime/connectors/workspace/workspace.h"
#include "ui/kit/jobs/job.h"

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace millrace::ui {

class DatabaseFields;
class RowList;
class StorePicker;

/// The wizard's first half: which table or file a query loads.
class DestinationPicker : public QWidget {
    Q_OBJECT

public:
    DestinationPicker(const Dataflow& dataflow, const Query& query);

    bool isDefault() const;
    bool isFile() const;

    /// Empty while the query is to keep a destination that cannot be read from its syntax.
    std::optional<Address> address() const;
    std::optional<CsvSettings> csv() const;

    /// The folder of the table, or the path of the file, if it is there already.
    QString existing() const;

    /// False while a server has not said whether it is there.
    bool knowsIfItExists() const { return probed_.isEmpty() || existsOnServer_.has_value(); }

    /// Throws a Failure if a name is unfit.
    void check() const;
    /// Makes a new store, or keeps a database's credential.
    void prepare() const;

signals:
    void changed();

private:
    Address::Database databaseKind() const;
    bool isWorkbook() const;
    QString usualSchema() const;
    void proposeTable();
    QWidget* tableFields();
    QWidget* fileFields();
    void start(const Query& query);
    QString path() const;
    void probe();
    void listTablesOfStore();
    void browse();
    void follow();

    Dataflow dataflow_;
    QString query_;
    bool keptIsFile_ = false;
    StorePicker* store_;
    DatabaseFields* database_;
    QLineEdit* schema_;
    QLineEdit* table_;
    RowList* tables_;
    QLineEdit* file_;
    QComboBox* delimiter_;
    QComboBox* encoding_;
    QComboBox* part_;
    QLineEdit* partName_;
    QWidget* tableFields_;
    QWidget* fileFields_;
    QString listed_;
    std::vector<StoredTable> stored_;
    Job job_;
    QString probed_; ///< The path, if it is in object storage.
    std::optional<bool> existsOnServer_;
    Job probing_;
};

} // namespace millrace::ui
