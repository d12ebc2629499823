#include "ui/kit/preview/profile_pane.h"

#include "model/wording.h"
#include "ui/kit/grid/preview_model.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QActionGroup>
#include <QGridLayout>
#include <QListWidget>
#include <QPainter>
#include <QStyledItemDelegate>

namespace millrace::ui {
namespace {

constexpr int figureRows = 7;
constexpr int lineHeight = 21;

enum Role : std::uint16_t { CountRole = Qt::UserRole, LengthRole };

/// A value, a bar and a count.
class BarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        if (option.state.testFlag(QStyle::State_HasFocus)) {
            painter->fillRect(option.rect, color(Tone::Hover));
        }
        const QRect area = option.rect.adjusted(gap, 0, -gap, 0);
        QRect bar = area.adjusted(0, 2, -14 * gap, -2);
        const QRect label = bar.adjusted(gap / 2, 0, 0, 0);
        bar.setWidth(std::max(2, qRound(bar.width() * index.data(LengthRole).toDouble())));
        painter->fillRect(bar, color(Tone::AccentSoft));
        painter->setFont(index.data(Qt::FontRole).value<QFont>());
        painter->setPen(color(Tone::Text));
        painter->drawText(label, Qt::AlignVCenter | Qt::TextSingleLine,
                          painter->fontMetrics().elidedText(index.data().toString(), Qt::ElideRight, label.width()));
        painter->setFont(smallFont());
        painter->setPen(color(Tone::Muted));
        painter->drawText(area, Qt::AlignVCenter | Qt::AlignRight, index.data(CountRole).toString());
    }

    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
        return {0, lineHeight};
    }
};

QString withShare(qint64 count, const ColumnProfile& profile) {
    return count == 0 ? "0" : countText(count) + " (" + shareText(count, profile.rows) + ')';
}

} // namespace

ProfilePane::ProfilePane(SharedPreviewer previewer)
    : DetailPane(tr("Close the profile")), previewer_(std::move(previewer)),
      first_(new QAction(tr("First %1 rows").arg(countText(profiledRows)), this)),
      whole_(new QAction(tr("Whole data set"), this)), body_(new QWidget), figures_(new QGridLayout),
      values_(new QListWidget) {
    auto* scopes = new QActionGroup(this);
    for (QAction* scope : {first_, whole_}) {
        scope->setCheckable(true);
        addButton(scopes->addAction(scope));
    }
    first_->setChecked(true);

    figures_->setVerticalSpacing(0);
    figures_->setHorizontalSpacing(2 * gap);
    for (int place = 0; place < 2 * figureRows; ++place) {
        const int left = 3 * (place / figureRows);
        auto* value = new ElidedLabel;
        value->setFixedHeight(lineHeight);
        value->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        figures_->addWidget(plainLabel({}, "muted"), place % figureRows, left);
        figures_->addWidget(value, place % figureRows, left + 1);
    }
    figures_->setColumnStretch(1, 4);
    figures_->setColumnStretch(4, 5);
    figures_->setRowStretch(figureRows, 1);
    values_->setAccessibleName(tr("Value distribution"));
    values_->setItemDelegate(new BarDelegate(values_));
    values_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    QBoxLayout* layout = row(body_);
    layout->setContentsMargins(2 * gap, gap / 2, 0, 0);
    layout->addLayout(figures_, 5);
    layout->addWidget(values_, 4);
    addBody(body_);
    showBody(body_);

    connect(scopes, &QActionGroup::triggered, this, &ProfilePane::scopeChanged);
    connect(this, &DetailPane::cancelled, first_, &QAction::trigger);
}

void ProfilePane::present(const PreviewSubject& subject, const Preview& preview, int column) {
    job().cancel();
    if (preview.columns.empty() || preview.shape == Preview::Shape::Record || preview.shape == Preview::Shape::Scalar) {
        setTitle({"chart-column"}, tr("Column profile"));
        showNote(tr("The columns of a table, and lists, have a profile."));
        return;
    }
    const PreviewColumn& heading = preview.columns.at(column);
    setTitle(typeGlyph(heading.type), tr("Profile of “%1”").arg(heading.name));
    if (first_->isChecked() || (!preview.hasMore && heading.profile.rows == std::ssize(preview.rows))) {
        showProfile(heading.profile);
    } else if (known_.contains(column)) {
        showProfile(known_[column]);
    } else {
        showNote({});
        job().start([previewer = previewer_, subject,
                     column](const std::stop_token& stop) { return previewer.get().profile(subject, column, stop); },
                    [this, column](const ColumnProfile& profile) { showProfile(*known_.insert(column, profile)); });
    }
}

void ProfilePane::forget() {
    job().cancel();
    known_.clear();
}

void ProfilePane::showProfile(const ColumnProfile& profile) {
    int place = 0;
    setFigure(place++, tr("Rows"), countText(profile.rows));
    setFigure(place++, tr("Valid"), withShare(profile.valid(), profile));
    setFigure(place++, tr("Empty"), withShare(profile.empty, profile));
    setFigure(place++, tr("Errors"), withShare(profile.errors, profile));
    setFigure(place++, tr("Distinct"), countText(profile.distinct));
    setFigure(place++, tr("Unique"), countText(profile.unique));
    for (const auto& [name, value] : profile.statistics) {
        setFigure(place++, name, shownText(value));
    }
    while (place < 2 * figureRows) {
        setFigure(place++, {}, {});
    }

    values_->clear();
    for (const auto& [value, count] : profile.commonest) {
        auto* item = new QListWidgetItem(shownText(value));
        item->setFont(fontOf(value));
        item->setToolTip(plainToolTip(value.text));
        item->setData(CountRole, withShare(count, profile));
        item->setData(Qt::AccessibleDescriptionRole, item->data(CountRole));
        item->setData(LengthRole, static_cast<double>(count) / static_cast<double>(profile.commonest.front().count));
        values_->addItem(item);
    }
    showBody(body_);
}

void ProfilePane::setFigure(int place, const QString& name, const QString& value) {
    const auto label = [&](int offset) {
        const QLayoutItem* item = figures_->itemAtPosition(place % figureRows, (3 * (place / figureRows)) + offset);
        return static_cast<QLabel*>(item->widget());
    };
    label(0)->setText(name);
    label(1)->setText(value);
    label(1)->setAccessibleName(name.isEmpty() ? name : name + ": " + value);
    label(1)->setToolTip(plainToolTip(value));
}

} // namespace millrace::ui
