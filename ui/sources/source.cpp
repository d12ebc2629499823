#include "ui/sources/source.h"

#include "ui/sources/database_dialog.h"
#include "ui/sources/enter_data_dialog.h"
#include "ui/sources/import_dialog.h"
#include "ui/sources/path_picker.h"
#include "ui/sources/remote_dialogs.h"
#include "ui/sources/stored_table_dialog.h"

namespace millrace::ui {
namespace {

using sources::Format;

/// Asks for a file of that format, or with none for a folder, and proposes how to read it.
auto importing(std::optional<Format> format) {
    return [format](Workbench& workbench, QWidget* parent) {
        pickPath(format, workbench.document.dataflow().workspace(), parent, [=, &workbench](const QString& path) {
            (new ImportDialog(workbench, infer::Choices{.path = path, .format = format}, parent))->open();
        });
    };
}

template <typename Form>
void opening(Workbench& workbench, QWidget* parent) {
    (new Form(workbench, parent))->open();
}

auto connecting(DataSource::Kind kind) {
    return [kind](Workbench& workbench, QWidget* parent) { (new DatabaseDialog(kind, workbench, parent))->open(); };
}

void pickSqliteFile(Workbench& workbench, QWidget* parent) {
    pickFile(QObject::tr("SQLite database"), "*.db *.sqlite *.sqlite3 *.db3", workbench.document.dataflow().workspace(),
             parent, [parent, &workbench](const QString& path) {
                 (new DatabaseDialog(DataSource::Kind::Sqlite, workbench, parent, path))->open();
             });
}

void addBlankQuery(Workbench& workbench, QWidget* /*parent*/) {
    addQueries(workbench.document, {{"Query", queryWithSource("\"\"")}});
}

} // namespace

std::vector<std::vector<Source>> allSources() {
    return {
        {{"Text/CSV…", "file-text", "Import delimited text from a file", importing(Format::Text)},
         {"Excel workbook…", "file-spreadsheet", "Import the sheets and tables of an .xlsx file",
          importing(Format::Excel)},
         {"JSON…", "file-braces", "Import a JSON or JSON Lines file", importing(Format::Json)},
         {"XML…", "code", "Import the repeated elements of an XML file", importing(Format::Xml)},
         {"Parquet…", "file-box", "Import a Parquet file", importing(Format::Parquet)},
         {"Folder…", "folder", "Combine files of the same layout into one table", importing(std::nullopt)}},
        {{"PostgreSQL database…", "server", "Read tables of a PostgreSQL server",
          connecting(DataSource::Kind::PostgreSql)},
         {"SQL Server database…", "server", "Read tables of SQL Server, through its ODBC driver",
          connecting(DataSource::Kind::SqlServer)},
         {"SQLite database…", "file-box", "Read tables of a SQLite file", pickSqliteFile},
         {"ODBC…", "cable", "Read tables of any database that has an ODBC driver", connecting(DataSource::Kind::Odbc)}},
        {{"Web…", "globe", "Import a file or the answer of an API from a web server", openWebDialog},
         {"Azure storage…", "cloud", "Import files from Blob storage or a data lake", openAzureDialog}},
        {{"Workspace table…", "waves", "Read a table of one of the stores", opening<StoredTableDialog>}},
        {{"Blank query", "file-code", "Start a query by typing M", addBlankQuery}},
    };
}

void addQueries(Document& document, const std::vector<NewQuery>& queries) {
    Dataflow edited = document.dataflow();
    QString name;
    for (const NewQuery& query : queries) {
        name = edited.uniqueQueryName(query.name);
        edited = edited.withNewQuery(name, query.text);
    }
    document.edit(QObject::tr("Get data"), edited, Place{name});
}

} // namespace millrace::ui
