#include "ui/editor/editor_page.h"

#include "runtime/connections/approvals.h"
#include "ui/code/code_editor.h"
#include "ui/code/formula_pane.h"
#include "ui/connections/data_sources_dialog.h"
#include "ui/diagram/diagram_view.h"
#include "ui/forms/transform_commands.h"
#include "ui/preview/preview_pane.h"
#include "ui/queries/function_dialogs.h"
#include "ui/queries/query_commands.h"
#include "ui/queries/query_marks.h"
#include "ui/queries/query_settings.h"
#include "ui/queries/step_list.h"
#include "ui/shell/actions.h"
#include "ui/sources/get_data.h"
#include "ui/theme/notice.h"

#include <QBoxLayout>
#include <QSplitter>

namespace millrace::ui {
namespace {

Notice* firstQueryNotice(const Actions& actions) {
    std::vector<Remedy> remedies;
    for (const Command command : {Command::GetData, Command::EnterData, Command::PasteQueries}) {
        remedies.push_back({actions[command]->iconText(), [action = actions[command]] { action->trigger(); }});
    }
    auto* notice = new Notice;
    notice->present(
        {.glyph = {"table-2", Tone::Faint},
         .title = EditorPage::tr("No queries yet"),
         .text = EditorPage::tr("Start from a file, a database or a server, or drop a file on this window."),
         .remedies = remedies});
    return notice;
}

} // namespace

EditorPage::EditorPage(Workbench workbench, QueryMarks& marks, QWidget* below)
    : workbench_(std::move(workbench)), document_(workbench_.document), formula_(new FormulaPane(workbench_)),
      preview_(new PreviewPane(workbench_.previewer)),
      invokedColumns_(std::make_unique<InvokedColumns>(workbench_, *preview_)),
      transforms_(std::make_unique<TransformCommands>(workbench_, *preview_)),
      getData_(std::make_unique<GetData>(workbench_, *this)),
      queryCommands_(std::make_unique<QueryCommands>(workbench_, *this)),
      settings_(new QuerySettings(workbench_, *queryCommands_)),
      diagram_(new DiagramView(document_, marks, *queryCommands_)), empty_(firstQueryNotice(workbench_.actions)),
      panes_(splitter(Qt::Horizontal)) {
    layOut(below);
    preview_->offerProfile(workbench_.actions[Command::ColumnProfile]);

    connect(&document_, &Document::changed, this, &EditorPage::showSelection);
    connect(&document_, &Document::selectionChanged, this, &EditorPage::showSelection);
    connect(&settings_->steps(), &StepList::formulaWanted, this,
            [this] { formula_->findChild<CodeEditor*>()->setFocus(); });
    connect(preview_, &PreviewPane::causeRequested, this,
            [this](const Location& at) { document_.select({at.query, at.step}); });
    connect(preview_, &PreviewPane::grantWanted, this, &EditorPage::grant, Qt::QueuedConnection);
    workbench_.actions.bind(Command::DataSources, this,
                            [this] { openDataSources(document_, this, [this] { reload(); }); });
    connect(preview_, &PreviewPane::failed, &marks, [this, &marks](const Failure& failure) {
        marks.setPreviewError(document_.selection().query, failure.message());
    });
    connect(preview_, &PreviewPane::loaded, &marks, [this, &marks] {
        if (document_.selection().step == resultStep(*document_.selectedQuery())) {
            marks.setPreviewError(document_.selection().query, {});
        }
    });
    showSelection();
}

EditorPage::~EditorPage() = default;

void EditorPage::layOut(QWidget* below) {
    auto* query = new QWidget;
    QBoxLayout* queryLayout = column(query);
    queryLayout->addWidget(formula_);
    queryLayout->addWidget(preview_, 1);
    connect(formula_, &FormulaPane::advancedChanged, this,
            [queryLayout](bool advanced) { queryLayout->setStretch(0, advanced ? 1 : 0); });

    QSplitter* middle = splitter(Qt::Vertical);
    middle->addWidget(diagram_);
    middle->addWidget(query);
    middle->addWidget(below);
    middle->setSizes({320, 500, 500});
    diagram_->hide();
    panes_->addWidget(middle);
    panes_->addWidget(settings_);
    panes_->setStretchFactor(0, 1);
    panes_->setSizes({100 * gap, 33 * gap});
    QBoxLayout* layout = column(this);
    layout->addWidget(panes_);
    layout->addWidget(empty_);
}

void EditorPage::grant(const Want& want) {
    using connections::Approval;
    if (want.kind == Want::Kind::Credential) {
        return openDataSources(document_, this, [this] { reload(); }, DataSource{want.source});
    }
    try {
        connections::approve(document_.dataflow().folder(), {want.source},
                             want.kind == Want::Kind::Connection ? Approval::Connect : Approval::NativeQueries);
        reload();
    } catch (const Failure& failure) {
        preview_->showNothing(tr("The approval was not saved"), failure.toString());
    }
}

void EditorPage::reload() {
    workbench_.previewer.get().forgetDownloads();
    previewed_.reset();
    showSelection();
    settings_->steps().explain();
}

void EditorPage::showSelection() {
    const Dataflow& dataflow = document_.dataflow();
    if (previewed_ == document_.selection() && previewedMashup_ == dataflow.files().mashup) {
        return;
    }
    previewed_ = document_.selection();
    previewedMashup_ = dataflow.files().mashup;

    const Query* query = document_.selectedQuery();
    panes_->setHidden(query == nullptr);
    empty_->setHidden(query != nullptr);
    if (query == nullptr) {
        preview_->showNothing({}, {});
        return;
    }
    const QString step = previewed_->step == resultStep(*query) ? QString() : previewed_->step;
    preview_->load(QueryStep{dataflow, query->name, step});
}

} // namespace millrace::ui
