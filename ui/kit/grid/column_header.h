#pragma once

#include <QHeaderView>

namespace millrace::ui {

class PreviewModel;

/// What the user may ask to change in a grid.
enum class Editing : std::uint8_t { None, Types, All };

/// The headings of a preview: type, name, a button, a quality bar and a distribution. It only reports what the mouse
/// does, and leaves the meaning to the grid.
class ColumnHeader : public QHeaderView {
    Q_OBJECT

public:
    enum class Part : std::uint8_t { Type, Name, Button, Quality, Distribution };

    /// `selected` is the grid's list of the selected columns.
    ColumnHeader(const PreviewModel& model, const QStringList& selected);

    void setEditing(Editing editing);
    void setShowsDistribution(bool shows);

    /// These have a funnel on their buttons.
    void setFiltered(const QStringList& columns);
    bool isFiltered(const QString& column) const { return filtered_.contains(column); }

    /// What is allowed on the preview that is shown: only a table has columns to edit.
    Editing editing() const;

    /// In the viewport. Empty for a part that is not shown.
    QRect area(int column, Part part) const;
    int widthFor(int column) const;

    QSize sizeHint() const override;

signals:
    /// A press on a heading. On one of several selected columns it waits for the release, as it may start a drag.
    void picked(int column, Qt::KeyboardModifiers modifiers);
    void typeClicked(int column);
    void buttonClicked(int column);
    void nameDoubleClicked(int column);

    /// The selected columns were dragged to the left edge of `column`, which may be one past the last.
    void droppedBefore(int column);

protected:
    void paintSection(QPainter* painter, const QRect& rect, int column) const override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Press {
        int column = -1;
        QPoint at;
        bool pickPending = false;
    };

    bool isSelected(int column) const;
    bool isOnGrip(QPoint at) const;
    QRect buttonAt(QPoint at) const;
    void paintButton(QPainter& painter, const QRect& area, const QString& glyph, bool accented) const;

    const PreviewModel& model_;
    const QStringList& selected_;
    Editing editing_ = Editing::None;
    bool showsDistribution_ = false;
    QStringList filtered_;
    Press press_;
    int dropBefore_ = -1;
    QRect hovered_;
};

} // namespace millrace::ui
