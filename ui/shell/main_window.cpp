#include "ui/shell/main_window.h"

#include "runtime/connectors/objects/sign_in.h"
#include "runtime/connectors/workspace/workspace.h"
#include "runtime/load/dataflows/samples.h"
#include "ui/help/about_dialog.h"
#include "ui/help/help_window.h"
#include "ui/kit/theme/style_batch.h"
#include "ui/kit/widgets/banner.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/shell/preferences.h"
#include "ui/shell/ribbon.h"
#include "ui/shell/workspace_view.h"
#include "ui/workspace/welcome_page.h"
#include "ui/workspace/workspace_dialog.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QFileDialog>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>
#include <QStandardPaths>
#include <QStatusBar>

namespace millrace::ui {
namespace {

QString documentsFolder() {
    return QStandardPaths::writableLocation(QStandardPaths::DocumentsLocation);
}

QStringList localPaths(const QDropEvent& event) {
    QStringList paths;
    for (const QUrl& url : event.mimeData()->urls()) {
        if (url.isLocalFile()) {
            paths << url.toLocalFile();
        }
    }
    return paths;
}

} // namespace

MainWindow::MainWindow(QString program) : program_(std::move(program)) {
    applyTheme(preferences::theme());
    setWindowIcon(icon({"millrace"}));
    setContextMenuPolicy(Qt::NoContextMenu);
    setAcceptDrops(true);
    fillMenuBar(*menuBar(), actions_);

    ribbon_ = new Ribbon(actions_);
    banner_ = new Banner;
    pages_ = new QStackedWidget;
    welcome_ = new WelcomePage(actions_);
    pages_->addWidget(welcome_);
    setCentralWidget(new QWidget);
    QBoxLayout* layout = column(centralWidget());
    layout->addWidget(ribbon_);
    layout->addWidget(banner_);
    layout->addWidget(pages_, 1);

    summary_ = plainLabel({}, "muted");
    settings_ = plainLabel({}, "muted");
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addWidget(summary_, 1);
    statusBar()->addPermanentWidget(settings_);

    connect(welcome_, &WelcomePage::recentChosen, this, &MainWindow::open);
    connect(&samples_, &Job::slow, this, [this] { banner_->showNote(tr("Copying the samples…")); });
    connect(&samples_, &Job::failed, this,
            [this](const Failure& failure) { banner_->showError(failure.toString(), {banner_->dismissal()}); });
    bindCommands();
    closeWorkspace();
    if (!restoreGeometry(preferences::windowGeometry())) {
        const QSize wanted(1440, 880);
        resize(wanted.boundedTo(screen()->availableSize() * 0.9));
        if (size() != wanted) {
            setWindowState(Qt::WindowMaximized);
        }
    }
}

MainWindow::~MainWindow() {
    delete workspace_; // It refers to the actions, which as a member would otherwise go first.
}

void MainWindow::open(const QString& path) {
    const QFileInfo given(path);
    if (!given.exists()) {
        banner_->showError(tr("There is no folder %1.").arg(QDir::toNativeSeparators(path)), {banner_->dismissal()});
        return;
    }
    if (!closeWorkspace()) {
        return;
    }
    const QString folder = QDir::cleanPath(given.isDir() ? given.absoluteFilePath() : given.absolutePath());
    const bool isDataflow = folder.endsWith(suffixOf(ItemKind::Dataflow));
    const QString workspace = isDataflow ? QFileInfo(folder).path() : folder;
    {
        const StyleBatch building;
        objects::requireApprovalsOf(workspace);
        workspace_ = new WorkspaceView(workspace, isDataflow ? folder : QString(), program_, actions_, pages_);
        pages_->addWidget(workspace_);
    }
    pages_->setCurrentWidget(workspace_);
    preferences::addRecentWorkspace(workspace);
    actions_.bind(Command::CloseWorkspace, workspace_, [this] { closeWorkspace(); });
    connect(workspace_, &WorkspaceView::statusChanged, this, &MainWindow::updateStatus);
    banner_->hide();
    updateStatus();
}

void MainWindow::openSamples(const QString& folder, const QString& inner) {
    samples_.start(
        [folder](const std::stop_token& /*stop*/) {
            writeSamples(folder);
            return folder;
        },
        [this, inner](const QString& written) {
            banner_->hide();
            open(written + '/' + inner);
            if (!inner.isEmpty()) {
                actions_[Command::Lineage]->trigger();
            }
        });
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(closeWorkspace());
    preferences::setWindowGeometry(saveGeometry());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setDropAction(Qt::CopyAction); // After a move, the file manager would delete the files.
    event->setAccepted(!localPaths(*event).isEmpty());
}

void MainWindow::dropEvent(QDropEvent* event) {
    if (const QStringList paths = localPaths(*event); !paths.isEmpty()) {
        event->setDropAction(Qt::CopyAction);
        event->accept();
        // The program that they were dragged from waits for this event to end.
        QTimer::singleShot(0, this, [this, paths] { receive(paths); });
    }
}

void MainWindow::bindCommands() {
    actions_.bind(Command::OpenSamples, this, [this] { openSamples(documentsFolder() + "/Millrace samples"); });
    actions_.bind(Command::OpenLayeredSample, this,
                  [this] { openSamples(documentsFolder() + "/Millrace samples", layeredSample); });
    actions_.bind(Command::OpenFolder, this, [this] {
        const QString folder = QFileDialog::getExistingDirectory(this, tr("Open a workspace or a dataflow"));
        if (!folder.isEmpty()) {
            open(folder);
        }
    });
    actions_.bind(Command::NewWorkspace, this, [this] { createWorkspace(); });
    actions_.bind(Command::Quit, this, [this] { close(); });
    actions_.bind(Command::Manual, this,
                  [this] { showHelp(this, workspace_ != nullptr ? workspace_->manualPage() : "tour.md"); });
    actions_.bind(Command::Tour, this, [this] { showHelp(this, "tour.md"); });
    actions_.bind(Command::MFunctions, this, [this] { showHelp(this, "functions.md"); });
    actions_.bind(Command::KqlFunctions, this, [this] { showHelp(this, "kql-functions.md"); });
    actions_.bind(Command::About, this, [this] { showAbout(this); });
    for (const Theme theme : {Theme::Light, Theme::Dark}) {
        const Command command = theme == Theme::Dark ? Command::DarkTheme : Command::LightTheme;
        actions_[command]->setChecked(theme == currentTheme());
        actions_.bind(command, this, [theme] {
            preferences::setTheme(theme);
            applyTheme(theme);
        });
    }
}

void MainWindow::createWorkspace(const QStringList& sources) {
    askForWorkspace(this, documentsFolder(), [this, sources](const QString& folder) {
        open(folder);
        if (workspace_ != nullptr && !sources.isEmpty()) {
            workspace_->getDataFrom(sources);
        }
    });
}

/// A dataflow or a workspace is opened. Anything else is data.
void MainWindow::receive(const QStringList& paths) {
    const QFileInfo first(paths.front());
    const QString folder = QDir::cleanPath(first.fileName() == "mashup.pq" ? first.path() : first.filePath());
    if (paths.size() == 1 && (folder.endsWith(suffixOf(ItemKind::Dataflow)) || !listItems(folder).empty())) {
        open(folder);
    } else if (workspace_ != nullptr) {
        workspace_->getDataFrom(paths);
    } else {
        createWorkspace(paths);
    }
}

bool MainWindow::closeWorkspace() {
    if (workspace_ != nullptr && !workspace_->confirmClose()) {
        return false;
    }
    delete std::exchange(workspace_, nullptr);
    welcome_->setRecent(preferences::recentWorkspaces());
    updateStatus();
    return true;
}

void MainWindow::updateStatus() {
    const bool isOpen = workspace_ != nullptr;
    ribbon_->setVisible(isOpen);
    statusBar()->setVisible(isOpen);
    setWindowTitle(isOpen ? "[*]" + workspace_->title() + " – Millrace" : "[*]Millrace");
    setWindowModified(isOpen && workspace_->isModified());
    summary_->setText(isOpen ? workspace_->summary() : QString());
    settings_->setText(isOpen ? workspace_->settingsSummary() : QString());
}

} // namespace millrace::ui
