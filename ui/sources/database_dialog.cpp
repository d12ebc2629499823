#include "ui/sources/database_dialog.h"

#include "model/m/printer.h"
#include "model/sources/import.h"
#include "runtime/connections/approvals.h"
#include "ui/sources/sample_view.h"
#include "ui/sources/source.h"
#include "ui/theme/controls.h"

#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>

namespace millrace::ui {
namespace {

using Kind = DataSource::Kind;
using syntax::quoteText;

QString titleOf(Kind kind) {
    return kind == Kind::PostgreSql  ? "PostgreSQL database"
           : kind == Kind::SqlServer ? "SQL Server database"
           : kind == Kind::Odbc      ? "ODBC"
                                     : "SQLite database";
}

} // namespace

DatabaseDialog::DatabaseDialog(Kind kind, Workbench& workbench, QWidget* parent, const QString& file)
    : ConnectDialog(titleOf(kind), kind, workbench, parent), kind_(kind),
      place_(kind == Kind::Odbc     ? addField(tr("Connection string"), "dsn=Sales")
             : kind == Kind::Sqlite ? addField(tr("File"), {})
                                    : addField(tr("Server"), tr("host, or host:port"))),
      statement_(new QPlainTextEdit) {
    if (kind == Kind::PostgreSql || kind == Kind::SqlServer) {
        database_ = addField(tr("Database"), {});
    }
    statement_->setPlaceholderText(tr("Optional. Its rows take the place of the navigator."));
    statement_->setFixedHeight(6 * gap);
    statement_->setTabChangesFocus(true);
    setLook(statement_, "boxed");
    body()->insertWidget(body()->count() - 1, captioned(tr("SQL statement"), statement_));

    connect(statement_, &QPlainTextEdit::textChanged, this, [this] { setConnected(false); });
    connect(navigator_, &QListWidget::currentRowChanged, this, [this](int row) {
        if (row >= 0) {
            sample_->load(offers_.at(row).recipe);
        }
    });
    if (!file.isEmpty()) {
        place_->setText(sources::portablePath(file, workbench.document.dataflow().workspace()));
        accept();
    }
}

DataSource DatabaseDialog::source() const {
    const QString place = place_->text().trimmed();
    if (kind_ == Kind::Sqlite) {
        return DataSource::sqlite(
            QDir::cleanPath(QDir(workbench_.document.dataflow().workspace()).absoluteFilePath(place)));
    }
    return kind_ == Kind::Odbc ? DataSource::odbc(place)
                               : DataSource::database(kind_, place, database_->text().trimmed());
}

QString DatabaseDialog::callText(const QString& statement) const {
    const QString place = quoteText(place_->text().trimmed());
    if (kind_ == Kind::Odbc) {
        return statement.isEmpty() ? "Odbc.DataSource(" + place + ')'
                                   : "Odbc.Query(" + place + ", " + quoteText(statement) + ')';
    }
    const QString options = statement.isEmpty() ? QString() : ", [Query = " + quoteText(statement) + ']';
    if (kind_ == Kind::Sqlite) {
        return "Sqlite.Database(" + place + options + ')';
    }
    return (kind_ == Kind::PostgreSql ? "PostgreSQL.Database(" : "Sql.Database(") + place + ", " +
           quoteText(database_->text().trimmed()) + options + ')';
}

void DatabaseDialog::browse() {
    const QString statement = statement_->toPlainText().trimmed();
    const sources::Recipe recipe{sources::sourceStep(callText(statement))};
    if (statement.isEmpty()) {
        return list(recipe, [this](const Preview& tables) { offerTables(tables); });
    }
    connections::approve(workbench_.document.dataflow().folder(), source(), connections::Approval::NativeQueries);
    offers_ = {{"Query", recipe}};
    setConnected(true);
    sample_->load(recipe);
}

void DatabaseDialog::offerTables(const Preview& tables) {
    offers_.clear();
    for (size_t row = 0; row < tables.rows.size(); ++row) {
        QStringList key;
        for (const QString column : {"Schema", "Item", "Catalog"}) {
            if (const PreviewCell& cell = cellIn(tables, row, column); cell.kind != PreviewCell::Kind::Null) {
                key << column + " = " + cell.literal;
            }
        }
        offers_.push_back(
            {cellIn(tables, row, "Item").text,
             {sources::sourceStep(callText({})), sources::navigationStep("{[" + key.join(", ") + "]}[Data]")}});
        auto* item = new QListWidgetItem(icon({cellIn(tables, row, "Kind").text == "View" ? "scan" : "table-2"}),
                                         cellIn(tables, row, "Name").text, navigator_);
        item->setCheckState(Qt::Unchecked);
    }
    if (offers_.empty()) {
        return sample_->showNote(tr("No tables"), tr("The database has none that this user can see."));
    }
    setConnected(true);
    navigator_->setCurrentRow(0);
}

void DatabaseDialog::finish() {
    std::vector<NewQuery> queries;
    const auto add = [&](int row) {
        queries.push_back({offers_.at(row).name, sources::letText(offers_.at(row).recipe)});
    };
    for (int row = 0; row < navigator_->count(); ++row) {
        if (navigator_->item(row)->checkState() == Qt::Checked) {
            add(row);
        }
    }
    if (queries.empty()) {
        add(std::max(0, navigator_->currentRow()));
    }
    addQueries(workbench_.document, queries);
    done(Accepted);
}

} // namespace millrace::ui
