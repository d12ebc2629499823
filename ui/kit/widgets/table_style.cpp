#include "ui/kit/widgets/table_style.h"

#include "ui/kit/theme/icons.h"

#include <QHeaderView>
#include <QTableView>

namespace millrace::ui {
namespace {

/// Qt sets a heading hard against its icon, and no style sheet can part them.
class SpacedHeader : public QHeaderView {
public:
    SpacedHeader() : QHeaderView(Qt::Horizontal) { setSectionsClickable(true); }

protected:
    void initStyleOptionForIndex(QStyleOptionHeader* option, int section) const override {
        QHeaderView::initStyleOptionForIndex(option, section);
        option->text.replace('&', "&&"); // A column's name has no mnemonic.
        if (!option->icon.isNull()) {
            option->text.prepend(' ');
        }
    }
};

} // namespace

void styleAsTable(QTableView& table, const QString& accessibleName) {
    table.setAccessibleName(accessibleName);
    table.setHorizontalHeader(new SpacedHeader);
    table.setWordWrap(false);
    table.setTabKeyNavigation(false);
    table.setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table.setIconSize({iconSize, iconSize});

    QFont heading = table.font();
    heading.setWeight(QFont::DemiBold);
    QHeaderView* columns = table.horizontalHeader();
    columns->setFont(heading);
    columns->setFixedHeight(4 * gap);
    columns->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    columns->setHighlightSections(false);
    columns->setTextElideMode(Qt::ElideRight);

    QHeaderView* rows = table.verticalHeader();
    rows->setFont(smallFont());
    rows->setSectionResizeMode(QHeaderView::Fixed);
    rows->setDefaultSectionSize(3 * gap);
    rows->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
    rows->setHighlightSections(false);
}

QTableView* tableView(const QString& accessibleName) {
    auto* table = new QTableView;
    styleAsTable(*table, accessibleName);
    return table;
}

} // namespace millrace::ui
