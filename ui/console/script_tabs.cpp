#include "ui/console/script_tabs.h"

#include "model/save_file.h"
#include "runtime/connectors/workspace/workspace.h"
#include "runtime/platform/files.h"
#include "ui/kit/code/code_editor.h"
#include "ui/kit/dialogs/name_dialog.h"
#include "ui/kit/dialogs/question_dialog.h"
#include "ui/kit/theme/icons.h"

#include <QFile>
#include <QMenu>

namespace millrace::ui {
namespace {

const QString firstName = "Queries";

} // namespace

ScriptTabs::ScriptTabs(QString folder, CodeEditor& editor) : folder_(std::move(folder)), editor_(editor) {
    setAccessibleName(tr("Query tabs"));
    setDrawBase(false);
    setExpanding(false);
    debounceTimer_.setSingleShot(true);
    debounceTimer_.setInterval(500);
    connect(&debounceTimer_, &QTimer::timeout, this, &ScriptTabs::save);
    connect(&editor_, &CodeEditor::edited, this, [this] {
        unsaved_ = true;
        debounceTimer_.start();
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
    debounceTimer_.stop();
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
    try {
        saveFile(path, editor_.text().toUtf8(), tr("The queries could not be saved"));
        unsaved_ = false;
        stamp_ = platform::changeStamp(path);
    } catch (const Failure& failure) {
        stamp_ = platform::changeStamp(path); // So that the next try does not copy the same file again.
        emit failed(failure);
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
    if (askQuestion(this, tr("Delete %1?").arg(shown_), tr("Its file goes to the trash."), tr("Delete")) !=
            Reply::Yes ||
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
