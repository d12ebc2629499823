#include "ui/workspace/welcome_page.h"

#include "ui/kit/actions/actions.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/row_list.h"

#include <QBoxLayout>
#include <QDir>
#include <QPushButton>

namespace millrace::ui {
namespace {

QPushButton* card(QAction* action, const QString& iconName) {
    auto* button = new QPushButton;
    setLook(button, "card");
    button->setObjectName(action->objectName());
    button->setAccessibleName(action->iconText());
    button->setCursor(Qt::PointingHandCursor);
    button->setFixedSize(29 * gap, 17 * gap);
    QBoxLayout* layout = column(button, 2 * gap, gap / 2);
    layout->addWidget(new GlyphLabel({iconName, Tone::Accent}, 3 * gap));
    layout->addSpacing(gap);
    layout->addWidget(plainLabel(action->iconText(), "heading"));
    layout->addWidget(wrappedLabel(action->whatsThis(), "muted"));
    layout->addStretch();
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    return button;
}

QString shortPath(const QString& folder) {
    const QString home = QDir::homePath();
    return QDir::toNativeSeparators(folder.startsWith(home + '/') ? '~' + folder.mid(home.size()) : folder);
}

} // namespace

WelcomePage::WelcomePage(const Actions& actions)
    : recent_(new RowList(tr("Recent workspaces"))),
      noRecent_(plainLabel(tr("Workspaces that you open will be listed here."), "muted")) {
    QBoxLayout* name = row(nullptr, 0, 2 * gap);
    name->addWidget(new GlyphLabel({"millrace"}, 6 * gap));
    name->addWidget(plainLabel("Millrace", "display"), 1);

    QBoxLayout* cards = row(nullptr, 0, 2 * gap);
    cards->addWidget(card(actions[Command::OpenSamples], "sparkles"));
    cards->addWidget(card(actions[Command::NewWorkspace], "folder-plus"));
    cards->addWidget(card(actions[Command::OpenFolder], "folder-open"));

    QBoxLayout* middle = column(nullptr, 0, gap);
    middle->addStretch(1);
    middle->addLayout(name);
    middle->addWidget(plainLabel(tr("Power Query dataflows, on your own machine and on all of its cores."), "muted"));
    middle->addSpacing(3 * gap);
    middle->addLayout(cards);
    middle->addSpacing(3 * gap);
    middle->addWidget(plainLabel(tr("Recent"), "caption"));
    middle->addWidget(recent_, 2);
    middle->addWidget(noRecent_, 2, Qt::AlignTop);

    QBoxLayout* layout = row(this, 2 * gap);
    layout->addStretch(1);
    layout->addLayout(middle);
    layout->addStretch(1);

    // Arrow keys only move through this list, since choosing a workspace leaves the page.
    const auto choose = [this](const QModelIndex& index) { emit recentChosen(index.data(rowRole).value<Row>().key); };
    connect(recent_, &RowList::clicked, this, choose);
    connect(recent_, &RowList::activated, this, choose);
}

void WelcomePage::setRecent(const QStringList& folders) {
    std::vector<Row> rows;
    for (const QString& folder : folders) {
        rows.push_back(
            {.key = folder, .glyph = {"folder"}, .text = QDir(folder).dirName(), .detail = shortPath(folder)});
    }
    recent_->setRows(std::move(rows));
    recent_->clearSelection();
    recent_->setVisible(!folders.isEmpty());
    noRecent_->setVisible(folders.isEmpty());
}

} // namespace millrace::ui
