#include "ui/shell/command_palette.h"

#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/row_list.h"
#include "ui/shell/command_layout.h"

#include <QApplication>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMenu>
#include <QPointer>

namespace millrace::ui {
namespace {

struct ListedCommand {
    QPointer<QAction> action;
    QString place; ///< Such as "Transform › Split".
};

class CommandPalette : public QWidget {
public:
    CommandPalette(const Actions& actions, QWidget* window)
        : QWidget(window, Qt::Popup), search_(new QLineEdit), list_(new RowList(tr("Commands"))),
          nothing_(plainLabel(tr("No command of that name can be used on what is selected."), "muted")) {
        for (const std::vector<MenuEntry>& pages : {ribbonPages(), menuPages()}) {
            for (const MenuEntry& page : pages) {
                collect(page.entries, QString(page.title).remove('&'), actions);
            }
        }
        setAttribute(Qt::WA_DeleteOnClose);
        setLook(this, "popup");
        search_->setAccessibleName(tr("Command"));
        search_->setPlaceholderText(tr("Type a command, such as “split” or “remove duplicates”"));
        search_->addAction(icon({"search"}), QLineEdit::LeadingPosition);
        list_->setFocusPolicy(Qt::NoFocus);
        nothing_->setAlignment(Qt::AlignCenter);
        QBoxLayout* layout = column(this, gap, gap);
        layout->addWidget(search_);
        layout->addWidget(list_, 1);
        layout->addWidget(nothing_, 1);

        connect(search_, &QLineEdit::textChanged, this, &CommandPalette::filter);
        connect(list_, &RowList::clicked, this, &CommandPalette::run);
        filter();
        resize(72 * gap, 48 * gap);
        move(window->mapToGlobal(QPoint((window->width() - width()) / 2, 7 * gap)));
        search_->setFocus();
    }

protected:
    void keyPressEvent(QKeyEvent* event) override {
        static const QHash<int, int> moves{
            {Qt::Key_Up, -1}, {Qt::Key_Down, 1}, {Qt::Key_PageUp, -9}, {Qt::Key_PageDown, 9}};
        const int count = list_->model()->rowCount();
        if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
            run(list_->currentIndex());
        } else if (moves.contains(event->key()) && count > 0) {
            const int wanted = list_->currentIndex().row() + moves[event->key()];
            list_->setCurrentIndex(list_->model()->index(std::clamp(wanted, 0, count - 1), 0));
        } else {
            QWidget::keyPressEvent(event);
        }
    }

private:
    void collect(const std::vector<MenuEntry>& entries, const QString& place, const Actions& actions) {
        for (const MenuEntry& entry : entries) {
            if (QAction* action = entry.action(actions)) {
                collect(action, place);
            }
            collect(entry.entries, place + " › " + entry.title, actions);
        }
    }

    void collect(QAction* action, const QString& place) {
        const bool known =
            std::ranges::any_of(found_, [&](const ListedCommand& found) { return found.action == action; });
        if (known || !action->isEnabled() || action->isSeparator() || action->objectName() == "findCommand") {
            return;
        }
        if (const QMenu* menu = action->menu()) {
            for (QAction* item : menu->actions()) {
                collect(item, place + " › " + action->iconText());
            }
        } else {
            found_.push_back({action, place});
        }
    }

    /// Lower is better: the name itself, its beginning, its words, then words of its place or its hint.
    std::optional<int> rank(const ListedCommand& found) const {
        const QString typed = search_->text().simplified();
        const QString name = found.action->iconText().remove("…");
        const auto hasAllWords = [&](const QString& text) {
            return std::ranges::all_of(typed.split(' '),
                                       [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
        };
        const std::array tests{name.compare(typed, Qt::CaseInsensitive) == 0,
                               name.startsWith(typed, Qt::CaseInsensitive), hasAllWords(name),
                               hasAllWords(name + ' ' + found.place),
                               hasAllWords(name + ' ' + found.place + ' ' + found.action->whatsThis())};
        const auto* passed = std::ranges::find(tests, true);
        return passed == tests.end() ? std::nullopt : std::optional<int>(passed - tests.begin());
    }

    void filter() {
        std::multimap<int, Row> ranked;
        for (std::size_t index = 0; index < found_.size(); ++index) {
            const auto& [action, place] = found_[index];
            if (const std::optional<int> closeness = action ? rank(found_[index]) : std::nullopt) {
                const QString keys = action->shortcut().toString(QKeySequence::NativeText);
                ranked.emplace(*closeness, Row{.key = QString::number(index),
                                               .glyph = {action->icon().name()},
                                               .text = action->iconText(),
                                               .trailing = keys.isEmpty() ? place : keys,
                                               .hint = action->whatsThis()});
            }
        }
        std::vector<Row> rows;
        for (auto& [closeness, row] : ranked) {
            rows.push_back(std::move(row));
        }
        list_->setVisible(!rows.empty());
        nothing_->setVisible(rows.empty());
        list_->setRows(std::move(rows));
        list_->setCurrentIndex(list_->model()->index(0, 0));
    }

    void run(const QModelIndex& index) {
        if (!index.isValid()) {
            return;
        }
        const QPointer<QAction> action = found_.at(list_->rows().at(index.row()).key.toInt()).action;
        close();
        if (action) {
            action->trigger();
        }
    }

    std::vector<ListedCommand> found_;
    QLineEdit* search_;
    RowList* list_;
    QLabel* nothing_;
};

} // namespace

void showCommandPalette(const Actions& actions, QWidget* window) {
    (new CommandPalette(actions, window))->show();
}

} // namespace millrace::ui
