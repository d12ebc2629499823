#include "ui/destinations/destination_picker.h"

#include "runtime/connectors/excel/writing/workbook_writer.h"
#include "runtime/platform/remote_storage.h"
#include "runtime/values/context/context.h"
#include "ui/destinations/database_fields.h"
#include "ui/destinations/store_picker.h"
#include "ui/document/destination_label.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/row_list.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>

namespace millrace::ui {
namespace {

const QString defaultKey = "default";
const QString keptKey = "kept";
const QString fileKey = "file";

/// In the order of Address::Database, after None.
const QStringList databaseKeys{"postgres", "sqlserver", "mysql", "sqlite"};

QString keyOf(Address::Database database) {
    return databaseKeys.at(int(database) - 1);
}

bool hasSchemas(Address::Database database) {
    return database != Address::Database::MySql && database != Address::Database::Sqlite;
}

/// Also for a store whose store.json cannot be read.
bool isOnServer(const QString& path) {
    try {
        return platform::remoteStorageOf(path) != nullptr;
    } catch (const Failure&) {
        return true;
    }
}

bool holdsDestination(const QString& path, bool isFile) {
    const std::optional<platform::Entry> found =
        platform::storageOf(path).describe(isFile ? path : path + "/_delta_log");
    return found && found->isFolder != isFile;
}

/// Against a stretch of 1, which takes the room only while the widget is hidden.
constexpr int allTheRoom = 1000;

/// A value that was written by hand is added to the choices.
void chooseData(QComboBox& box, const QVariant& value) {
    if (box.findData(value) < 0) {
        box.addItem(value.toString(), value);
    }
    box.setCurrentIndex(box.findData(value));
}

} // namespace

DestinationPicker::DestinationPicker(const Dataflow& dataflow, const Query& query)
    : dataflow_(dataflow), query_(query.name), store_(new StorePicker(dataflow.workspace())),
      database_(new DatabaseFields), schema_(new QLineEdit), table_(new QLineEdit(suggestedTableName(query_))),
      tables_(new RowList({})), file_(new QLineEdit(suggestedTableName(query_) + ".csv")), delimiter_(new QComboBox),
      encoding_(new QComboBox), part_(new QComboBox), partName_(new QLineEdit(suggestedTableName(query_))),
      tableFields_(tableFields()), fileFields_(fileFields()) {
    QBoxLayout* layout = column(this, 0, 2 * gap);
    layout->addWidget(store_);
    layout->addWidget(database_);
    layout->addWidget(tableFields_, allTheRoom);
    layout->addWidget(fileFields_);
    layout->addStretch(1);
    setFocusProxy(table_);
    start(query);

    connect(store_, &StorePicker::changed, this, [this] {
        schema_->setText(usualSchema());
        proposeTable();
        follow();
    });
    connect(part_, &QComboBox::activated, this, &DestinationPicker::follow);
    connect(database_, &DatabaseFields::changed, this, &DestinationPicker::follow);
    for (const QLineEdit* field : {schema_, table_, file_, partName_}) {
        connect(field, &QLineEdit::textChanged, this, &DestinationPicker::follow);
    }
    connect(tables_, &RowList::chosen, this, [this](const QString& folder) {
        const StoredTable table = *std::ranges::find(stored_, folder, &StoredTable::folder);
        schema_->setText(table.schema);
        table_->setText(table.name);
    });
    follow();
}

QWidget* DestinationPicker::tableFields() {
    auto* fields = new QWidget;
    schema_->setPlaceholderText(tr("None"));
    setLook(tables_, "boxed");
    QBoxLayout* name = row(nullptr);
    name->addWidget(captioned(tr("Schema"), schema_), 1);
    name->addWidget(captioned(tr("Table"), table_), 3);
    QBoxLayout* layout = column(fields, 0, 2 * gap);
    layout->addLayout(name);
    layout->addWidget(captioned(tr("Existing tables"), tables_), allTheRoom);
    layout->addStretch(1);
    return fields;
}

QWidget* DestinationPicker::fileFields() {
    delimiter_->addItem(tr("Comma"), ",");
    delimiter_->addItem(tr("Semicolon"), ";");
    delimiter_->addItem(tr("Tab"), "\t");
    delimiter_->addItem(tr("Pipe"), "|");
    part_->addItem(tr("A sheet"), "Sheet");
    part_->addItem(tr("A table"), "Table");
    part_->addItem(tr("The whole workbook"), QString());
    encoding_->addItem("UTF-8", 65001);
    encoding_->addItem("UTF-16", 1200);
    encoding_->addItem(tr("Western European (1252)"), 1252);
    auto* button = new QPushButton(tr("Browse…"));
    button->setAutoDefault(false);
    connect(button, &QPushButton::clicked, this, &DestinationPicker::browse);

    auto* fields = new QWidget;
    QBoxLayout* path = row(nullptr);
    path->addWidget(captioned(tr("File"), file_), 1);
    path->addWidget(button, 0, Qt::AlignBottom);
    QBoxLayout* layout = column(fields, 0, 2 * gap);
    layout->addLayout(path);
    layout->addWidget(
        wrappedLabel(tr("End it in .csv, .xlsx or .parquet. A relative path starts at the workspace."), "muted"));
    layout->addWidget(captioned(tr("Delimiter"), delimiter_));
    layout->addWidget(captioned(tr("Encoding"), encoding_));
    layout->addWidget(captioned(tr("Load into"), part_));
    layout->addWidget(captioned(tr("Its name"), partName_));
    return fields;
}

void DestinationPicker::start(const Query& query) {
    store_->offer(fileKey, {"file-text"}, tr("CSV, Excel or Parquet file"), false);
    store_->offer(keyOf(Address::Database::PostgreSql), {"server"}, tr("PostgreSQL database"), false);
    store_->offer(keyOf(Address::Database::SqlServer), {"server"}, tr("SQL Server database"), false);
    store_->offer(keyOf(Address::Database::MySql), {"server"}, tr("MySQL or MariaDB database"), false);
    store_->offer(keyOf(Address::Database::Sqlite), {"file-box"}, tr("SQLite database"), false);
    if (const std::optional<Destination> byDefault = dataflow_.defaultDestination()) {
        const DestinationLabel label = labelOf(dataflow_, *byDefault);
        store_->offer(defaultKey, label.glyph, tr("Default destination: %1").arg(label.place), true);
    }
    schema_->setText(usualSchema());
    table_->selectAll();
    if (query.destinations.empty()) {
        if (dataflow_.defaultDestination()) {
            store_->choose(defaultKey);
        }
        return;
    }
    const DestinationChoice present = choiceOf(dataflow_, query);
    const bool computedFormat = !present.settings.formatQuery.isEmpty() && !present.csv;
    if (present.settings.isDefault) {
        if (dataflow_.defaultDestination()) {
            store_->choose(defaultKey);
        }
    } else if (present.address && !present.address->file.isEmpty() && !computedFormat) {
        store_->choose(fileKey);
        file_->setText(present.address->file);
        if (present.address->file.endsWith(".xlsx", Qt::CaseInsensitive) || !present.address->workbookPart.isEmpty()) {
            part_->setCurrentIndex(present.address->workbookPart.isEmpty()
                                       ? part_->count() - 1
                                       : part_->findData(present.address->workbookPart));
            partName_->setText(present.address->table.isEmpty() ? partName_->text() : present.address->table);
        }
        chooseData(*delimiter_, present.csv.value_or(CsvSettings()).delimiter);
        chooseData(*encoding_, present.csv.value_or(CsvSettings()).codePage);
    } else if (present.address && present.address->database != Address::Database::None) {
        store_->choose(keyOf(present.address->database));
        database_->show(*present.address);
        schema_->setText(present.address->schema);
        table_->setText(present.address->table);
    } else if (present.address && store_->choose(*present.address)) {
        schema_->setText(present.address->schema);
        table_->setText(present.address->table);
    } else {
        const DestinationLabel label = labelOf(dataflow_, present.settings);
        keptIsFile_ = present.settings.kind == Destination::Kind::File;
        store_->offer(keptKey, label.glyph, tr("As it is: %1").arg(label.place), true);
        store_->choose(keptKey);
    }
}

Address::Database DestinationPicker::databaseKind() const {
    return Address::Database(databaseKeys.indexOf(store_->chosenKey()) + 1);
}

QString DestinationPicker::usualSchema() const {
    const bool isWarehouse = store_->chosenKey().isEmpty() && store_->store().kind == ItemKind::Warehouse;
    return databaseKind() == Address::Database::PostgreSql                 ? "public"
           : isWarehouse || databaseKind() == Address::Database::SqlServer ? "dbo"
                                                                           : "";
}

void DestinationPicker::proposeTable() {
    // A query is often named after the database table that it reads, which a load of that name would replace.
    const QString proposal = suggestedTableName(query_);
    if (table_->text().isEmpty() || table_->text() == proposal) {
        table_->setText(databaseKind() == Address::Database::None ? proposal : QString());
    }
}

bool DestinationPicker::isDefault() const {
    return store_->chosenKey() == defaultKey;
}

bool DestinationPicker::isFile() const {
    return store_->chosenKey() == fileKey || (store_->chosenKey() == keptKey && keptIsFile_);
}

bool DestinationPicker::isWorkbook() const {
    const QString extension = QFileInfo(file_->text().trimmed()).suffix().toLower();
    return extension == "xlsx" || extension == "xlsm";
}

std::optional<Address> DestinationPicker::address() const {
    if (store_->chosenKey() == keptKey) {
        return std::nullopt;
    }
    if (isDefault()) {
        return addressOf(dataflow_, dataflow_.defaultDestination().value_or(Destination()), query_);
    }
    if (isFile()) {
        const QString part = isWorkbook() ? part_->currentData().toString() : QString();
        return Address{.table = part.isEmpty() ? QString() : partName_->text().trimmed(),
                       .file = QDir::cleanPath(file_->text().trimmed()),
                       .workbookPart = part};
    }
    Address table = databaseKind() == Address::Database::None ? store_->store() : database_->address();
    table.schema =
        table.kind == ItemKind::KqlDatabase || !hasSchemas(table.database) ? QString() : schema_->text().trimmed();
    table.table = table_->text().trimmed();
    return table;
}

std::optional<CsvSettings> DestinationPicker::csv() const {
    const QString extension = QFileInfo(file_->text().trimmed()).suffix().toLower();
    if (store_->chosenKey() != fileKey || extension == "parquet" || isWorkbook()) {
        return std::nullopt;
    }
    return CsvSettings{delimiter_->currentData().toString(), encoding_->currentData().toInt()};
}

/// Of the table's folder, or of the file. Empty until it has a name.
QString DestinationPicker::path() const {
    const Address place = address().value_or(Address());
    const QDir workspace(dataflow_.workspace());
    if (!place.file.isEmpty()) {
        return workspace.filePath(place.file);
    }
    return place.table.isEmpty() ? QString()
                                 : QDir::cleanPath(workspace.filePath(place.store + suffixOf(place.kind) + "/Tables/" +
                                                                      place.schema + '/' + place.table));
}

QString DestinationPicker::existing() const {
    const QString own = path();
    const bool exists = own == probed_ ? existsOnServer_.value_or(false) : holdsDestination(own, isFile());
    return exists ? own : QString();
}

void DestinationPicker::probe() {
    const QString remote = isOnServer(path()) ? path() : QString();
    if (remote == probed_) {
        return;
    }
    probed_ = remote;
    existsOnServer_.reset();
    probing_.cancel();
    if (!remote.isEmpty()) {
        probing_.start(
            [remote, isFile = isFile()](const std::stop_token& stop) {
                m::Context context{.stop = stop};
                const m::ContextScope scope(context);
                return holdsDestination(remote, isFile);
            },
            [this](bool exists) {
                existsOnServer_ = exists;
                tables_->setCurrentKey(existing());
                emit changed();
            });
    }
}

void DestinationPicker::check() const {
    const std::optional<Address> place = address();
    if (!place) {
        return;
    }
    if (!isFile() && place->table.isEmpty()) {
        throw Failure(tr("Type a name for the table."));
    }
    if (!place->workbookPart.isEmpty()) {
        excel::WorkbookItem{place->table, place->workbookPart == "Table"}.checkName();
    }
    if (place->file.endsWith(".xlsm", Qt::CaseInsensitive) && (place->workbookPart.isEmpty() || existing().isEmpty())) {
        throw Failure(tr("An .xlsm file has to exist, and only a sheet or a table of it can be loaded."));
    }
    checkFolderName(isFile() ? QFileInfo(place->file).fileName() : place->table);
    if (!place->schema.isEmpty() || place->kind == ItemKind::Warehouse) {
        checkFolderName(place->schema);
    }
}

void DestinationPicker::prepare() const {
    store_->createIfNew();
    database_->apply(dataflow_.folder());
}

void DestinationPicker::listTablesOfStore() {
    listed_ = store_->folder();
    stored_.clear();
    tables_->setRows({});
    tables_->parentWidget()->hide();
    job_.start([store = listed_](
                   const std::stop_token&) { return store.isEmpty() ? std::vector<StoredTable>() : listTables(store); },
               [this](std::vector<StoredTable> tables) {
                   stored_ = std::move(tables);
                   std::vector<Row> rows;
                   for (const auto& [schema, name, folder] : stored_) {
                       rows.push_back({.key = folder, .glyph = {"table-2"}, .text = name, .trailing = schema});
                   }
                   tables_->setRows(std::move(rows));
                   tables_->parentWidget()->setVisible(!stored_.empty());
                   tables_->setCurrentKey(existing());
               });
}

void DestinationPicker::browse() {
    const QDir workspace(dataflow_.workspace());
    auto* dialog = new QFileDialog(this, tr("Destination file"), workspace.filePath(file_->text()),
                                   tr("CSV, Excel or Parquet (*.csv *.xlsx *.xlsm *.parquet)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setOption(QFileDialog::DontConfirmOverwrite); // Nothing is written now, and the wizard warns.
    dialog->setDefaultSuffix("csv");
    connect(dialog, &QFileDialog::fileSelected, this, [this, workspace](const QString& path) {
        file_->setText(path.startsWith(workspace.path() + '/') ? workspace.relativeFilePath(path) : path);
    });
    dialog->open();
}

void DestinationPicker::follow() {
    probe();
    database_->setKind(databaseKind());
    tableFields_->setVisible(store_->chosenKey().isEmpty() || databaseKind() != Address::Database::None);
    fileFields_->setVisible(store_->chosenKey() == fileKey);
    schema_->parentWidget()->setVisible(store_->store().kind != ItemKind::KqlDatabase && hasSchemas(databaseKind()));
    delimiter_->parentWidget()->setVisible(csv().has_value());
    encoding_->parentWidget()->setVisible(csv().has_value());
    part_->parentWidget()->setVisible(isWorkbook());
    partName_->parentWidget()->setVisible(isWorkbook() && !part_->currentData().toString().isEmpty());
    if (listed_.isNull() || listed_ != store_->folder()) {
        listTablesOfStore();
    }
    tables_->setCurrentKey(existing());
    emit changed();
}

} // namespace millrace::ui
