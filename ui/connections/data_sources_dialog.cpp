#include "ui/connections/data_sources_dialog.h"

#include "model/dataflow/settings.h"
#include "runtime/connectors/connections/approvals.h"
#include "ui/document/document.h"
#include "ui/kit/dialogs/credential_form.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/notice.h"
#include "ui/kit/widgets/row_list.h"

#include <QComboBox>
#include <QSpinBox>
#include <QStackedWidget>

namespace millrace::ui {
namespace {

using connections::Approval;
using Kind = DataSource::Kind;

class SourcePage : public QWidget {
public:
    SourcePage(DataSource shown, Approval approval, int limit)
        : source(std::move(shown)), credential(new CredentialForm(source.kind(), [this] { return source; })),
          approval_(new QComboBox), limit_(new QSpinBox) {
        approval_->addItems({tr("Ask first"), tr("Connect")});
        if (source.kind() != Kind::Web && source.kind() != Kind::Azure && source.kind() != Kind::S3) {
            approval_->addItem(tr("Connect, and run the dataflow's own SQL"));
        }
        approval_->setCurrentIndex(int(approval));
        limit_->setRange(1, std::max(limit, 1000));
        limit_->setValue(limit);
        credential->showSavedEncryption();
        QBoxLayout* terms = row(nullptr);
        terms->addWidget(captioned(tr("This dataflow's previews may"), approval_), 1);
        terms->addWidget(captioned(tr("Connection limit"), limit_));
        QBoxLayout* layout = column(this, 0, 2 * gap);
        layout->addWidget(wrappedLabel(source.name));
        layout->addLayout(terms);
        layout->addWidget(credential);
        layout->addStretch();
    }

    Dataflow appliedTo(const Dataflow& dataflow) const {
        credential->keep();
        connections::setApproval(dataflow.folder(), source, Approval(approval_->currentIndex()));
        if (approval_->currentIndex() == 0 && connections::approvalsOf(dataflow.workspace()).contains(source)) {
            connections::setApproval(dataflow.workspace(), source, Approval::None);
        }
        return dataflow.withSettings(dataflow.settings().withConnectionLimit(source.name, limit_->value()));
    }

    const DataSource source;
    CredentialForm* const credential;

private:
    QComboBox* approval_;
    QSpinBox* limit_;
};

Row rowOf(const DataSource& source) {
    // In the order of the kinds.
    static const QStringList glyphs{"globe",    "cloud", "server", "server", "cable",
                                    "file-box", "mail",  "server", "cloud"};
    static const QStringList kinds{"Web",    "Azure storage", "PostgreSQL", "SQL Server", "ODBC",
                                   "SQLite", "Mail",          "MySQL",      "S3"};
    return {.key = source.name,
            .glyph = {glyphs.at(int(source.kind()))},
            .text = source.name.section("//", -1),
            .detail = kinds.at(int(source.kind())),
            .hint = source.name};
}

std::map<DataSource, Approval> sourcesOf(const Dataflow& dataflow, const std::optional<DataSource>& refused) {
    std::map<DataSource, Approval> sources = connections::approvalsOf(dataflow.folder());
    // The stores and shortcuts in object storage, which are approved for the whole workspace.
    sources.merge(connections::approvalsOf(dataflow.workspace()));
    for (const QString& name : dataflow.settings().connectionLimits().keys()) {
        sources.try_emplace({name});
    }
    if (refused) {
        sources.try_emplace(*refused);
    }
    return sources;
}

void fill(Dialog& dialog, Document& document, const std::optional<DataSource>& refused) {
    auto* list = new RowList(Dialog::tr("Sources"));
    auto* stack = new QStackedWidget;
    std::vector<SourcePage*> pages;
    std::vector<Row> rows;
    for (const auto& [source, approval] : sourcesOf(document.dataflow(), refused)) {
        const int limit =
            document.dataflow().settings().connectionLimits().value(source.name, Settings::defaultConnectionLimit);
        stack->addWidget(pages.emplace_back(new SourcePage(source, approval, limit)));
        rows.push_back(rowOf(source));
        if (source == refused) {
            stack->setCurrentWidget(pages.back());
            pages.back()->credential->askForSecret();
        }
    }
    setLook(list, "boxed");
    list->setFixedWidth(32 * gap);
    list->setRows(rows);
    QBoxLayout* panes = row(nullptr, 0, 3 * gap);
    panes->addWidget(list);
    panes->addWidget(stack, 1);
    dialog.body()->addLayout(panes, 1);
    if (pages.empty()) {
        auto* notice = new Notice;
        notice->present({{"plug", Tone::Faint},
                         Dialog::tr("No servers yet"),
                         Dialog::tr("A source is listed once a preview has been allowed to reach it.")});
        stack->addWidget(notice);
        list->hide();
        return dialog.offerOnlyClose();
    }
    list->setCurrentKey(rows[stack->currentIndex()].key);
    QObject::connect(list, &RowList::chosen, stack,
                     [list, stack] { stack->setCurrentIndex(list->currentIndex().row()); });
    dialog.onAccept([pages, &document] {
        Dataflow edited = document.dataflow();
        for (const SourcePage* page : pages) {
            edited = page->appliedTo(edited);
        }
        document.edit(Dialog::tr("Change connection limits"), edited);
    });
}

} // namespace

void openDataSources(Document& document, QWidget* parent, const std::function<void()>& done,
                     const std::optional<DataSource>& refused) {
    auto* dialog = new Dialog(Dialog::tr("Data sources"), parent);
    dialog->setDescription(Dialog::tr("A credential is yours, for all dataflows. It is sent only to its own source."));
    dialog->resize(124 * gap, 56 * gap);
    try {
        fill(*dialog, document, refused);
    } catch (const Failure& failure) {
        dialog->showError(failure.toString());
    }
    QObject::connect(dialog, &QDialog::accepted, parent, done);
    dialog->open();
}

} // namespace millrace::ui
