#include "ui/runs/details/run_tabs.h"

#include "ui/kit/grid/text_table_view.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/tool_button.h"
#include "ui/runs/details/changes_pane.h"
#include "ui/runs/timeline/timeline_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QShortcut>
#include <QStackedWidget>
#include <QTabBar>
#include <QToolButton>

namespace millrace::ui {
namespace {

constexpr int changesTab = 2;

} // namespace

RunTabs::RunTabs()
    : tabs_(new QTabBar), grouping_(new QComboBox), search_(new QLineEdit), found_(plainLabel({}, "remark")),
      view_(new TimelineView), table_(new TextTableView(tr("Queries of the run"))), changes_(new ChangesPane),
      pages_(new QStackedWidget), chartTools_(chartTools()) {
    tabs_->setAccessibleName(tr("Views of the run"));
    tabs_->setDrawBase(false);
    tabs_->setUsesScrollButtons(false);
    for (const QString& name : {tr("Timeline"), tr("Table"), tr("Changes")}) {
        tabs_->addTab(name);
    }
    tabs_->setTabVisible(changesTab, false);
    search_->setAccessibleName(tr("Find a query"));
    search_->setPlaceholderText(tr("Find a query"));
    search_->setToolTip(tr("Find a query (Ctrl+F). Enter goes to the next."));
    search_->setFixedWidth(20 * gap);
    pages_->addWidget(view_);
    pages_->addWidget(table_);
    pages_->addWidget(changes_);

    auto* tools = new QWidget;
    tools->setObjectName("runTools");
    tools->setFixedHeight(5 * gap - 4);
    QBoxLayout* strip = row(tools);
    strip->setContentsMargins(gap, 0, gap, 0);
    strip->addWidget(tabs_, 0, Qt::AlignBottom);
    strip->addStretch();
    strip->addWidget(found_);
    strip->addWidget(search_);
    strip->addWidget(chartTools_);
    QBoxLayout* layout = column(this);
    layout->addWidget(tools);
    layout->addWidget(pages_, 1);

    new QShortcut(QKeySequence::Find, this, [this] {
        search_->setFocus();
        search_->selectAll();
    });
    connect(tabs_, &QTabBar::currentChanged, this, &RunTabs::showTab);
    connect(search_, &QLineEdit::textChanged, this, &RunTabs::search);
    connect(search_, &QLineEdit::returnPressed, view_, &TimelineView::selectNextMatch);
    connect(grouping_, &QComboBox::currentIndexChanged, this, &RunTabs::groupingChanged);
    connect(view_, &TimelineView::selectionChanged, table_, &TextTableView::setCurrentRow);
    connect(table_, &TextTableView::rowChosen, view_, &TimelineView::select);
    connect(table_, &TextTableView::rowActivated, view_, &TimelineView::activated);
    connect(&changes_->queries(), &TextTableView::rowChosen, this, [this](int index) {
        const std::vector<int> own = view_->timeline()->analysis->evaluationsOf(comparison_->queries.at(index).name);
        view_->select(own.empty() ? -1 : own.front());
    });
}

QWidget* RunTabs::chartTools() {
    auto* tools = new QWidget;
    QBoxLayout* layout = row(tools, 0, gap / 2);
    grouping_->setAccessibleName(tr("Rows"));
    grouping_->addItems({tr("By query"), tr("By slot")});
    layout->addWidget(grouping_);
    const auto add = [&](const char* glyph, const QString& text, const QString& keys,
                         const std::function<void(bool)>& act) {
        auto* action = new QAction(icon({glyph}), text, this);
        action->setToolTip(text + keys);
        connect(action, &QAction::triggered, this, act);
        QToolButton* button = toolButton(action, Qt::ToolButtonIconOnly);
        setLook(button, "compact");
        layout->addWidget(button);
        return action;
    };
    add("zoom-out", tr("Zoom out"), " (−)", [this](bool) { view_->zoom(1 / 1.5); });
    add("zoom-in", tr("Zoom in"), tr(" (+, or Ctrl and the wheel). Drag to pan."), [this](bool) { view_->zoom(1.5); });
    add("move-horizontal", tr("Fit the whole run"), " (0)", [this](bool) { view_->fit(); });
    add("fold-vertical", tr("Fit all rows"), {}, [this](bool on) { view_->setSqueezed(on); })->setCheckable(true);
    return tools;
}

Grouping RunTabs::grouping() const {
    return grouping_->currentIndex() == 0 ? Grouping::ByQuery : Grouping::BySlot;
}

void RunTabs::present(const TimelineUpdater::Result& result) {
    comparison_ = result.comparison;
    view_->setTimeline(result.timeline);
    if (tabs_->isTabVisible(changesTab) != (comparison_ != nullptr)) {
        tabs_->setTabVisible(changesTab, comparison_ != nullptr);
        tabs_->updateGeometry(); // Qt leaves that out, and the tab would have no room.
    }
    showTab();
}

/// Only the table that is in view is kept up to date.
void RunTabs::showTab() {
    pages_->setCurrentIndex(tabs_->currentIndex());
    chartTools_->setVisible(pages_->currentWidget() == view_);
    if (pages_->currentWidget() == table_ && view_->timeline()) {
        table_->setTable(evaluationTable(view_->timeline()->analysis));
        table_->setCurrentRow(view_->selected());
    } else if (pages_->currentWidget() == changes_ && comparison_) {
        changes_->present(*view_->timeline(), comparison_);
    }
}

void RunTabs::search() {
    const QString text = search_->text().trimmed();
    const int count = view_->search(text);
    found_->setText(text.isEmpty() ? QString() : tr("%1 found").arg(count));
    table_->setFilter(text);
    changes_->queries().setFilter(text);
}

} // namespace millrace::ui
