#include "ui/forms/field_editor.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/tool_button.h"

#include <QAction>
#include <QBoxLayout>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QToolButton>

namespace millrace::ui {
namespace {

using transforms::Field;
using transforms::Values;

constexpr int rowHeight = 4 * gap;
constexpr int captionHeight = 2 * gap;
constexpr int buttonWidth = 3 * gap;
constexpr int mostRowsInView = 6;

/// A step may list a thousand columns, so their controls are made as they are scrolled to.
constexpr int batch = 20;

/// A control that is made later would otherwise come after OK and Cancel.
void restoreTabOrder(QWidget& window) {
    QWidget* previous = nullptr;
    for (QWidget* widget : window.findChildren<QWidget*>()) {
        if (widget->window() == &window && (widget->focusPolicy() & Qt::TabFocus) != 0 &&
            widget->focusProxy() == nullptr) {
            if (previous != nullptr) {
                QWidget::setTabOrder(previous, widget);
            }
            previous = widget;
        }
    }
}

/// A row of controls for each item. Fields with the same label share a place, as only one of them applies at a time.
class RowsEditor : public FieldEditor {
public:
    RowsEditor(const Field& field, const FieldEditorContext& context)
        : field_(field), context_(context), area_(new QScrollArea) {
        for (const Field& inner : field.fields) {
            if (!inner.label.isEmpty() && !labels_.contains(inner.label)) {
                labels_ << inner.label;
            }
        }
        auto* content = new QWidget;
        setLook(content, "surface");
        list_ = column(content, 0, gap / 2);
        list_->addWidget(makeCaptions());
        list_->addStretch();
        area_->setWidget(content);
        area_->setWidgetResizable(true);
        area_->setFrameShape(QFrame::NoFrame);
        area_->setFocusPolicy(Qt::NoFocus);
        area_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        area_->setMinimumWidth(static_cast<int>(labels_.size()) * 27 * gap + 3 * buttonWidth);

        auto* add = new QPushButton(icon({"plus"}), tr(" Add a row"));
        add->setAutoDefault(false);
        setLook(add, "compact");
        QBoxLayout* layout = column(this, 0, gap);
        layout->addWidget(area_);
        layout->addWidget(add, 0, Qt::AlignLeft);

        connect(add, &QPushButton::clicked, this, &RowsEditor::addItem);
        const QScrollBar* bar = area_->verticalScrollBar();
        connect(bar, &QScrollBar::valueChanged, this, [this, bar](int at) {
            if (at > bar->maximum() - bar->pageStep() && !waiting_.isEmpty()) {
                present(items(), rows_.size() + batch);
                emit edited();
            }
        });
        connect(bar, &QScrollBar::rangeChanged, this, [this] { area_->ensureWidgetVisible(focusWidget(), 0, 0); });
    }

    QVariant value() const override { return items(); }
    void setValue(const QVariant& value) override {
        present(value.toList(), std::max<std::size_t>(batch, rows_.size()));
    }

    void showUsed(const QVariant& used) override {
        const QVariantList all = used.toList();
        for (std::size_t at = 0; at < rows_.size(); ++at) {
            rows_[at].group.showUsed(all.value(static_cast<qsizetype>(at)).toMap());
        }
    }

    QString problem() const override {
        const auto wrong =
            std::ranges::find_if(rows_, [](const Line& line) { return !line.group.problem().isEmpty(); });
        return wrong == rows_.end() ? QString() : wrong->group.problem();
    }

private:
    struct Line {
        QWidget* widget = nullptr;
        FieldGroup group;
        QWidget* first = nullptr;
        QAction* up = nullptr;
        QAction* down = nullptr;
        QAction* remove = nullptr;
    };

    QVariantList items() const {
        QVariantList all;
        for (const Line& line : rows_) {
            all << line.group.values();
        }
        return all + waiting_;
    }

    static QWidget* addCell(QBoxLayout& line, QWidget* cell) {
        cell->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        line.addWidget(cell, 1);
        return cell;
    }

    QWidget* makeCaptions() const {
        auto* captions = new QWidget;
        captions->setFixedHeight(captionHeight);
        QBoxLayout* layout = row(captions);
        for (const QString& label : labels_) {
            addCell(*layout, plainLabel(label, "caption"));
        }
        layout->addSpacing(3 * buttonWidth + gap);
        captions->setVisible(labels_.size() > 1);
        return captions;
    }

    Line makeLine(int at) {
        Line line{.widget = new QWidget};
        line.widget->setFixedHeight(rowHeight);
        QBoxLayout* layout = row(line.widget);
        const QString number = ' ' + QString::number(at + 1);
        for (const QString& label : labels_) {
            QBoxLayout* cell = row(addCell(*layout, new QWidget));
            for (const Field& inner : field_.fields) {
                if (inner.label == label) {
                    FieldEditor* editor = makeEditor(inner, label + number, context_);
                    cell->addWidget(editor);
                    line.group.add(inner, editor, editor);
                    line.first = line.first == nullptr ? editor : line.first;
                    connect(editor, &FieldEditor::edited, this, [this, at] {
                        rows_.at(at).group.follow();
                        emit edited();
                    });
                }
            }
        }
        QBoxLayout* buttons = row(nullptr, 0, 0);
        layout->addLayout(buttons);
        line.up = addButton(*buttons, "chevron-up", tr("Move up row") + number,
                            [at](QVariantList& all) { all.move(at, at - 1); });
        line.down = addButton(*buttons, "chevron-down", tr("Move down row") + number,
                              [at](QVariantList& all) { all.move(at, at + 1); });
        line.remove =
            addButton(*buttons, "x", tr("Remove row") + number, [at](QVariantList& all) { all.removeAt(at); });
        list_->insertWidget(list_->count() - 1, line.widget);
        line.widget->show();
        return line;
    }

    QAction* addButton(QBoxLayout& layout, const QString& glyph, const QString& text,
                       const std::function<void(QVariantList&)>& change) {
        auto* action = new QAction(icon({glyph}), text);
        QToolButton* button = toolButton(action, Qt::ToolButtonIconOnly);
        action->setParent(button);
        button->setFixedSize(buttonWidth, buttonWidth);
        layout.addWidget(button);
        connect(action, &QAction::triggered, this, [this, change] {
            QVariantList all = items();
            change(all);
            setValue(all);
            emit edited();
        });
        return action;
    }

    /// A new row is about the same column as the last one.
    void addItem() {
        QVariantList all = items();
        Values item = transforms::initialValues(field_.fields);
        if (!all.isEmpty() && item.contains("column")) {
            item["column"] = all.back().toMap().value("column");
        }
        all << item;
        present(all, all.size());
        rows_.back().first->setFocus();
        emit edited();
    }

    void present(const QVariantList& all, std::size_t most) {
        const int count = static_cast<int>(std::min<std::size_t>(all.size(), most));
        while (std::ssize(rows_) > count) {
            rows_.back().widget->hide();
            rows_.back().widget->deleteLater();
            rows_.pop_back();
        }
        for (int at = 0; at < count; ++at) {
            if (at == std::ssize(rows_)) {
                rows_.push_back(makeLine(at));
            }
            rows_[at].group.setValues(all[at].toMap());
            rows_[at].up->setEnabled(at > 0);
            rows_[at].down->setEnabled(at + 1 < all.size());
            rows_[at].remove->setEnabled(all.size() > 1);
        }
        waiting_ = all.mid(count);
        const int captions = labels_.size() > 1 ? captionHeight + gap / 2 : 0;
        area_->setFixedHeight(captions + std::clamp(count, 1, mostRowsInView) * (rowHeight + gap / 2));
        setFocusProxy(rows_.empty() ? nullptr : rows_.front().first);
        restoreTabOrder(*window());
    }

    const Field& field_;
    const FieldEditorContext& context_;
    QStringList labels_;
    QScrollArea* area_;
    QBoxLayout* list_ = nullptr;
    std::vector<Line> rows_;
    QVariantList waiting_; ///< The items that have no controls yet.
};

} // namespace

FieldEditor* makeRowsEditor(const Field& field, const FieldEditorContext& context) {
    return new RowsEditor(field, context);
}

} // namespace millrace::ui
