#include "ui/console/script_tabs.h"

#include "runtime/platform/files.h"
#include "runtime/workspace/workspace.h"
#include "ui/code/code_editor.h"
#include "ui/editor/name_dialog.h"
#include "ui/shell/decision.h"
#include "ui/theme/icons.h"

#include <QMenu>
#include <QSaveFile>

namespace millrace::ui {
namespace {

const QString firstName = "Queries";

} // namespace

ScriptTabs::ScriptTabs(QString folder, CodeEditor& editor) : folder_(std::move(folder)), editor_(editor) {
    setAccessibleName(tr("Query tabs"));
    setDrawBase(false);
    setExpanding(false);
    pause_.setSingleShot(true);
    pause_.setInterval(500);
    connect(&pause_, &QTimer::timeout, this, &ScriptTabs::save);
    connect(&editor_, &CodeEditor::edited, this, [this] {
        unsaved_ = true;
        pause_.start();
    });
    connect(this, &QTabBar::currentChanged, this, &ScriptTabs::showCurrent);
}

void ScriptTabs::open(const QString& proposal) {
    for (const QFileInfo& file : QDir(folder_).entryInfoList({"*.kql"}, QDir::Files, QDir::Name | QDir::IgnoreCase)) {
        addNamed(file.completeBaseName());
    }
    if (count() == 0) {
        addNamed(firstName);
        editor_.setText(proposal);
    }
}

void ScriptTabs::addNamed(const QString& name) {
    const QSignalBlocker quiet(this);
    setTabData(addTab(QString(name).replace('&', "&&")), name);
    showCurrent();
}

QString ScriptTabs::freePath(const QString& name) const {
    checkFolderName(name);
    for (int tab = 0; tab < count(); ++tab) {
        if (tabData(tab).toString().compare(name, Qt::CaseInsensitive) == 0 || QFile::exists(pathOf(name))) {
            throw Failure(tr("The database already has a tab named %1.").arg(name));
        }
    }
    return pathOf(name);
}

void ScriptTabs::addScript() {
    askName(this,
            {tr("New query tab"), tr("It is kept as a .kql file in the database's folder."),
             tr("Queries %1").arg(count() + 1)},
            [this](const QString& name) {
                freePath(name);
                addNamed(name);
                setCurrentIndex(count() - 1);
            });
}

bool ScriptTabs::save() {
    pause_.stop();
    if (!unsaved_) {
        return true;
    }
    const QString path = pathOf(shown_);
    // What another program wrote meanwhile is kept beside it.
    if (const QString now = platform::changeStamp(path); !now.isEmpty() && now != stamp_) {
        const QString other = shown_ + QDateTime::currentDateTime().toString(" (yyyy-MM-dd HHmmss)");
        if (QFile::copy(path, pathOf(other))) {
            setTabData(addTab(QString(other).replace('&', "&&")), other);
        }
    }
    QSaveFile file(path);
    unsaved_ = !file.open(QIODevice::WriteOnly) || file.write(editor_.text().toUtf8()) < 0 || !file.commit();
    stamp_ = platform::changeStamp(path);
    if (unsaved_) {
        emit failed(Failure(tr("The queries could not be saved: %1.").arg(file.errorString()), {.file = path}));
    }
    return !unsaved_;
}

void ScriptTabs::showCurrent() {
    const QString name = tabData(currentIndex()).toString();
    if (name == shown_) {
        return;
    }
    if (!save()) {
        for (int tab = 0; tab < count(); ++tab) {
            setCurrentIndex(tabData(tab) == shown_ ? tab : currentIndex());
        }
        return;
    }
    shown_ = name;
    QFile file(pathOf(name));
    const bool readable = file.open(QIODevice::ReadOnly);
    stamp_ = readable ? platform::changeStamp(file.fileName()) : QString();
    editor_.setText(readable ? QTextStream(&file).readAll() : QString());
    if (!readable && file.exists()) {
        emit failed(
            Failure(tr("The queries could not be read: %1.").arg(file.errorString()), {.file = file.fileName()}));
    }
}

void ScriptTabs::contextMenuEvent(QContextMenuEvent* event) {
    if (const int tab = tabAt(event->pos()); tab >= 0 && event->reason() == QContextMenuEvent::Mouse) {
        setCurrentIndex(tab);
    }
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(icon({"pencil"}), tr("Rename…"), this, &ScriptTabs::rename);
    menu->addAction(icon({"trash-2"}), tr("Delete…"), this, &ScriptTabs::remove)->setEnabled(count() > 1);
    menu->popup(event->globalPos());
}

void ScriptTabs::rename() {
    askName(this, {tr("Rename query tab"), tr("Its file is renamed too."), shown_}, [this](const QString& name) {
        if (name == shown_) {
            return;
        }
        const QString path = freePath(name);
        if (QFile file(pathOf(shown_)); file.exists() && !file.rename(path)) {
            throw Failure(tr("The file could not be renamed: %1.").arg(file.errorString()));
        }
        shown_ = name;
        stamp_ = platform::changeStamp(path);
        setTabText(currentIndex(), QString(name).replace('&', "&&"));
        setTabData(currentIndex(), name);
    });
}

void ScriptTabs::remove() {
    if (decide(this, tr("Delete %1?").arg(shown_), tr("Its file goes to the trash."), tr("Delete")) != Decision::Yes ||
        !save()) {
        return;
    }
    if (QFile file(pathOf(shown_)); file.exists() && !file.moveToTrash()) {
        emit failed(Failure(tr("The file could not be moved to the trash: %1.").arg(file.errorString())));
    } else {
        removeTab(currentIndex());
    }
}

} // namespace millrace::ui
