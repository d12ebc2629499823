#include "runtime/load/accelerate/filler.h"
#include "ui/console/shortcuts/shortcut_dialogs.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/dialogs/location_fields.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QMenu>
#include <QProgressBar>
#include <QSpinBox>

namespace millrace::ui {
namespace {

QSpinBox* countBox(int most, const QString& unit) {
    auto* box = new QSpinBox;
    box->setLocale(QLocale::English);
    box->setRange(1, most);
    box->setSuffix(' ' + unit);
    box->setGroupSeparatorShown(true);
    return box;
}

class PolicyDialog : public Dialog {
public:
    PolicyDialog(QWidget* parent, ShortcutMonitor& monitor, const QString& database, const QString& name)
        : Dialog(tr("Data policies"), parent), monitor_(monitor), database_(database), name_(name) {
        QBoxLayout* amounts = row(nullptr, 0, 2 * gap);
        amounts->addWidget(captioned(tr("Hot period"), days_), 1);
        amounts->addWidget(captioned(tr("Disk for all of the database's caches"), budget_), 1);
        bar_->setAccessibleName(tr("Cached"));
        bar_->setTextVisible(false);
        body()->addWidget(accelerate_);
        body()->addLayout(amounts);
        orderBy_->setPlaceholderText(tr("Its first datetime column"));
        body()->addWidget(captioned(tr("Keep the cache in the order of"), orderBy_));
        body()->addWidget(
            wrappedLabel(tr("Files written within the hot period are cached, the newest first. A query reads the "
                            "others where they are, so its answer is the same."),
                         "muted"));
        body()->addWidget(bar_);
        body()->addWidget(status_);
        setMinimumWidth(64 * gap);
        connect(accelerate_, &QCheckBox::toggled, days_, &QWidget::setEnabled);
        connect(&monitor, &ShortcutMonitor::changed, this, &PolicyDialog::showProgress);
        onAccept([this] { save(); });
        showProgress();
        try {
            load();
        } catch (const Failure& failure) {
            showError(failure.toString());
        }
    }

private:
    void load() {
        const Shortcuts shortcuts(database_);
        const Shortcut& shortcut = shortcuts.existing(name_);
        const QString inside = shortcuts.workspace() + '/';
        setDescription(tr("For %1, a shortcut to %2")
                           .arg(name_, shortcut.folder.mid(shortcut.folder.startsWith(inside) ? inside.size() : 0)));
        accelerate_->setChecked(shortcut.isAccelerated());
        days_->setEnabled(shortcut.isAccelerated());
        shownDays_ = shortcut.policy && shortcut.policy->hot > 0 ? int(shortcut.policy->hot / kql::ticksPerDay) : 0;
        days_->setValue(shownDays_ > 0 ? shownDays_ : kql::Policy::defaultDays);
        budget_->setValue(shortcuts.budgetMb());
        orderBy_->setText(shortcut.policy ? shortcut.policy->orderColumn : QString());
    }

    /// What the dialog does not show of the policy stays, as do the hours of a period that is not changed.
    void save() {
        Shortcuts shortcuts(database_);
        const std::optional<kql::Policy> old = shortcuts.existing(name_).policy;
        QJsonObject changes = kql::Policy::of(accelerate_->isChecked(), days_->value()).json;
        if (old && days_->value() == shownDays_) {
            changes.remove("Hot");
        }
        if (const QString column = orderBy_->text().trimmed(); column != (old ? old->orderColumn : QString())) {
            changes["OrderBy"] = column;
        }
        shortcuts.setPolicy(name_, old ? old->merged(changes) : kql::Policy(changes));
        if (budget_->value() != shortcuts.budgetMb()) {
            shortcuts.setBudgetMb(budget_->value());
        }
        accelerate::removeUnwantedCaches(database_);
        monitor_.look();
    }

    void showProgress() {
        for (const ShortcutState& state : monitor_.states().value(database_).shortcuts) {
            if (state.shortcut.name == name_) {
                bar_->setVisible(state.shortcut.isAccelerated());
                bar_->setValue(int(state.progress.share() * bar_->maximum()));
                status_->setText(state.status());
            }
        }
    }

    ShortcutMonitor& monitor_;
    QString database_;
    QString name_;
    QLineEdit* orderBy_ = new QLineEdit;
    int shownDays_ = 0;
    QCheckBox* accelerate_ = new QCheckBox(tr("Accelerate"));
    QSpinBox* days_ = countBox(3'000'000, tr("days"));
    QSpinBox* budget_ = countBox(100'000'000, "MB");
    QProgressBar* bar_ = new QProgressBar;
    QLabel* status_ = wrappedLabel({});
};

void askToDelete(QWidget* parent, ShortcutMonitor& monitor, const QString& database, const QString& name) {
    auto* dialog = new Dialog(QObject::tr("Delete %1?").arg(name), parent);
    dialog->setDescription(QObject::tr("The shortcut and its cache go. The table that it leads to stays."));
    dialog->okButton()->setText(QObject::tr("Delete"));
    dialog->onAccept([&monitor, database, name] {
        Shortcuts(database).drop(name);
        accelerate::removeUnwantedCaches(database);
        monitor.look();
    });
    dialog->open();
}

} // namespace

void showDataPolicies(QWidget* parent, ShortcutMonitor& monitor, const Item& database, const QString& name) {
    (new PolicyDialog(parent, monitor, database.folder, name))->open();
}

void fillShortcutMenu(QMenu& menu, QWidget* parent, ShortcutMonitor& monitor, const Item& database,
                      const QString& name) {
    menu.addAction(icon({"sliders-horizontal"}), QObject::tr("Data policies…"), parent,
                   [=, &monitor] { showDataPolicies(parent, monitor, database, name); });
    for (const DatabaseState known = monitor.states().value(database.folder);
         const ShortcutState& state : known.shortcuts) {
        if (state.shortcut.name == name && ObjectLocation::isAddress(state.shortcut.folder)) {
            menu.addAction(icon({"plug"}), QObject::tr("Connect…"), parent, [=, &monitor] {
                askToConnect(parent, QFileInfo(database.folder).path(), ObjectLocation::of(state.shortcut.folder), {},
                             [&monitor] { monitor.look(); });
            });
        }
    }
    menu.addAction(icon({"trash-2"}), QObject::tr("Delete…"), parent,
                   [=, &monitor] { askToDelete(parent, monitor, database.folder, name); });
}

} // namespace millrace::ui
