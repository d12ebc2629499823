#include "ui/partitions/filter_list.h"

#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/tool_button.h"

#include <QAction>
#include <QBoxLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QToolButton>

namespace millrace::ui {
namespace {

constexpr int lineHeight = 4 * gap;
constexpr int linesInView = 3;

} // namespace

FilterList::FilterList(const Filters& filters)
    : area_(new QScrollArea), add_(new QPushButton(icon({"plus"}), tr(" Add a partition"))) {
    auto* content = new QWidget;
    setLook(content, "surface");
    list_ = column(content, 0, gap / 2);
    list_->addStretch();
    area_->setWidget(content);
    area_->setWidgetResizable(true);
    area_->setFrameShape(QFrame::NoFrame);
    area_->setFocusPolicy(Qt::NoFocus);
    area_->setFixedHeight(linesInView * (lineHeight + gap / 2));
    add_->setAutoDefault(false);
    setLook(add_, "compact");
    QBoxLayout* layout = column(this, 0, gap / 2);
    layout->addWidget(area_);
    layout->addWidget(add_, 0, Qt::AlignLeft);
    connect(add_, &QPushButton::clicked, this, [this] {
        change([](Filters& all) { all.emplace_back(); });
        lines_.back().name->setFocus();
    });
    connect(area_->verticalScrollBar(), &QScrollBar::rangeChanged, this,
            [this] { area_->ensureWidgetVisible(focusWidget(), 0, 0); });
    present(filters.empty() ? Filters(2) : filters);
}

FilterList::Filters FilterList::filters() const {
    Filters all = typed();
    std::erase(all, Partitioning::Filter());
    return all;
}

FilterList::Filters FilterList::typed() const {
    Filters all;
    for (const Line& line : lines_) {
        all.push_back({line.name->text().trimmed(), line.m->text().trimmed()});
    }
    return all;
}

void FilterList::change(const std::function<void(Filters&)>& edit) {
    Filters all = typed();
    edit(all);
    present(all);
    emit edited();
}

void FilterList::present(const Filters& filters) {
    for (const Line& line : std::exchange(lines_, {})) {
        line.widget->hide();
        line.widget->deleteLater();
    }
    QWidget* previous = area_;
    for (const Partitioning::Filter& filter : filters) {
        addLine(filter, filters.size() == 1);
        for (QWidget* control : lines_.back().widget->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
            setTabOrder(std::exchange(previous, control), control);
        }
    }
    add_->setEnabled(filters.size() < maxPartitionFilters);
}

void FilterList::addLine(const Partitioning::Filter& filter, bool alone) {
    const int at = int(lines_.size());
    const QString number = ' ' + QString::number(at + 1);
    const Line line{new QWidget, new QLineEdit(filter.name), new QLineEdit(filter.m)};
    line.widget->setFixedHeight(lineHeight);
    line.name->setAccessibleName(tr("Name") + number);
    line.name->setPlaceholderText(tr("Name"));
    line.m->setAccessibleName(tr("Filter") + number);
    line.m->setPlaceholderText(QString("each Date.Year([OrderDate]) = %1").arg(QDate::currentDate().year() - at));
    line.m->setFont(codeFont());
    QBoxLayout* layout = row(line.widget, 0, gap / 2);
    layout->addWidget(line.name, 1);
    layout->addWidget(line.m, 3);
    const auto addButton = [&](const QString& glyph, const QString& text, const std::function<void(Filters&)>& edit) {
        auto* action = new QAction(icon({glyph}), text + number, line.widget);
        layout->addWidget(toolButton(action, Qt::ToolButtonIconOnly));
        connect(action, &QAction::triggered, this, [this, edit] { change(edit); });
        return action;
    };
    addButton("chevron-up", tr("Move up row"), [at](Filters& all) {
        std::swap(all[at], all[at - 1]);
    })->setEnabled(at > 0);
    addButton("x", tr("Remove row"), [at](Filters& all) { all.erase(all.begin() + at); })->setEnabled(!alone);
    connect(line.name, &QLineEdit::textEdited, this, &FilterList::edited);
    connect(line.m, &QLineEdit::textEdited, this, &FilterList::edited);
    list_->insertWidget(list_->count() - 1, line.widget);
    line.widget->show();
    lines_.push_back(line);
}

} // namespace millrace::ui
