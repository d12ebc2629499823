#pragma once

#include "ui/theme/icons.h"

#include <QLabel>

class QAction;
class QBoxLayout;
class QSplitter;
class QTableView;
class QToolButton;

/// The small pieces that every pane is made of. A `look` is a name that a sheet in resources/themes styles.
namespace millrace::ui {

void setLook(QWidget* widget, const char* look);

/// Never reads its text as markup.
QLabel* plainLabel(const QString& text, const char* look = "");
QLabel* wrappedLabel(const QString& text, const char* look = "");

/// The heading of a pane.
QLabel* paneTitle(const QString& text);

/// Tool tips guess whether their text is markup, so plain text has to be escaped for them.
QString plainToolTip(const QString& text);

QToolButton* toolButton(QAction* action, Qt::ToolButtonStyle style = Qt::ToolButtonTextBesideIcon);
QSplitter* splitter(Qt::Orientation orientation);
QTableView* tableView(const QString& accessibleName);
void styleAsTable(QTableView& table, const QString& accessibleName);

/// Layouts with the same margin on every side. `owner` may be null.
QBoxLayout* column(QWidget* owner, int margin = 0, int spacing = 0);
QBoxLayout* row(QWidget* owner, int margin = 0, int spacing = gap);

/// An icon on its own.
class GlyphLabel : public QWidget {
public:
    explicit GlyphLabel(Glyph glyph = {}, int side = iconSize);

    void setGlyph(const Glyph& glyph);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Glyph glyph_;
};

/// One line of plain text that gives way with an ellipsis rather than widening its pane.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const char* look = "");

    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace millrace::ui
