#include "ui/help/help_window.h"

#include "ui/help/manual.h"
#include "ui/help/page_view.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/row_list.h"
#include "ui/kit/widgets/tool_button.h"

#include <QLineEdit>
#include <QScreen>
#include <QShortcut>

namespace millrace::ui {
namespace {

class HelpWindow : public QWidget {
public:
    explicit HelpWindow(QWidget* owner) : QWidget(owner, Qt::Window) {
        setWindowTitle(tr("Millrace manual"));
        setAttribute(Qt::WA_DeleteOnClose);
        resize(QSize(1120, 800).boundedTo(screen()->availableSize() * 0.9));

        auto* back = new QAction(icon({"arrow-left"}), tr("Back"), this);
        back->setShortcut(QKeySequence::Back);
        back->setEnabled(false);
        search_->setAccessibleName(tr("Find on this page"));
        search_->setPlaceholderText(search_->accessibleName());
        QBoxLayout* tools = row(nullptr);
        tools->addWidget(toolButton(back, Qt::ToolButtonIconOnly));
        tools->addWidget(search_);

        auto* side = new QWidget;
        side->setFixedWidth(34 * gap);
        QBoxLayout* list = column(side, gap, gap);
        list->addLayout(tools);
        list->addWidget(missing_);
        list->addWidget(contents_);
        missing_->hide();
        QBoxLayout* layout = row(this, 0, 0);
        layout->addWidget(side);
        layout->addWidget(page_, 1);

        std::vector<Row> rows;
        for (const manual::Page& page : manual::pages()) {
            rows.push_back({.key = page.url.toString(), .glyph = {"file-text"}, .text = page.title});
        }
        contents_->setRows(std::move(rows));
        connect(contents_, &RowList::chosen, page_, [this](const QString& url) { page_->setSource(url); });
        connect(page_, &PageView::sourceChanged, contents_,
                [this](const QUrl& url) { contents_->setCurrentKey(url.toString(QUrl::RemoveFragment)); });
        connect(page_, &PageView::backwardAvailable, back, &QAction::setEnabled);
        connect(back, &QAction::triggered, page_, &PageView::backward);
        connect(search_, &QLineEdit::returnPressed, this,
                [this] { missing_->setVisible(!page_->findNext(search_->text())); });
        connect(search_, &QLineEdit::textChanged, missing_, &QWidget::hide);
        connect(new QShortcut(QKeySequence::Find, this), &QShortcut::activated, this, [this] {
            search_->selectAll();
            search_->setFocus();
        });
        connect(new QShortcut(QKeySequence::Cancel, this), &QShortcut::activated, this, &QWidget::close);
    }

    void open(const QString& link) {
        show();
        raise();
        activateWindow();
        page_->setSource(manual::urlOf(link));
        page_->setFocus();
    }

private:
    QLineEdit* search_ = new QLineEdit;
    QLabel* missing_ = plainLabel(tr("Not on this page."), "error");
    RowList* contents_ = new RowList(tr("Contents"));
    PageView* page_ = new PageView;
};

} // namespace

void showHelp(QWidget* owner, const QString& link) {
    for (QObject* child : owner->children()) {
        if (auto* shown = dynamic_cast<HelpWindow*>(child); shown != nullptr && shown->isVisible()) {
            shown->open(link);
            return;
        }
    }
    (new HelpWindow(owner))->open(link);
}

} // namespace millrace::ui
