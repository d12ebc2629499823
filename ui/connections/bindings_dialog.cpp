#include "ui/connections/bindings_dialog.h"

#include "model/fabric/bindings.h"
#include "model/sources/import.h"
#include "model/wording.h"
#include "runtime/connectors/fabric/resolving.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/dialogs/path_picker.h"
#include "ui/kit/text/wording.h"
#include "ui/kit/theme/item_glyph.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QComboBox>
#include <QLineEdit>
#include <QScrollArea>

namespace millrace::ui {
namespace {

struct RequiredBinding {
    Need need;
    QStringList queries;
};

/// Each once. A store that goes by its own name here needs no binding.
std::vector<RequiredBinding> requiredBindingsOf(const Dataflow& dataflow) {
    std::vector<RequiredBinding> all;
    for (const Need& need : needsOf(dataflow)) {
        if (need.kind && QDir(dataflow.workspace()).exists(need.id + suffixOf(*need.kind))) {
            continue;
        }
        const auto found = std::ranges::find_if(
            all, [&](const RequiredBinding& each) { return each.need.id == need.id && each.need.kind == need.kind; });
        QStringList& queries = (found == all.end() ? all.emplace_back(need) : *found).queries;
        queries << need.query;
        queries.removeDuplicates();
    }
    return all;
}

class BindingsDialog : public Dialog {
public:
    BindingsDialog(const Dataflow& dataflow, QWidget* parent)
        : Dialog(tr("Fabric bindings"), parent), workspace_(dataflow.workspace()), own_(dataflow.name()) {
        setDescription(tr("The M stays as it is, and still runs in Fabric. Bindings hold for the whole workspace."));
        auto* surface = new QWidget;
        setLook(surface, "surface");
        rows_ = column(surface, 0, 2 * gap);
        rows_->setContentsMargins(0, gap, 0, 0);
        auto* scroll = new QScrollArea;
        scroll->setFrameShape(QFrame::NoFrame);
        scroll->setWidgetResizable(true);
        scroll->setWidget(surface);
        body()->addWidget(scroll, 1);
        try {
            fill(dataflow);
        } catch (const Failure& failure) {
            showError(failure.toString());
        }
        resize(112 * gap, std::clamp((22 + (8 * rows_->count())) * gap, 36 * gap, 76 * gap));
        rows_->addStretch(1);
        onAccept([this] { apply(); });
    }

private:
    void fill(const Dataflow& dataflow) {
        for (const RequiredBinding& required : requiredBindingsOf(dataflow)) {
            const std::optional<ItemKind> kind = required.need.kind;
            const QString noun = kind ? capitalized(nounOf(*kind)) : tr("SharePoint site");
            addRow(kind ? itemGlyph(*kind) : Glyph{"globe"}, noun + ' ' + required.need.id, required.queries,
                   kind ? itemBox(*kind, required.need.id) : siteFields(required.need.id));
        }
        if (rows_->count() == 0) {
            rows_->addWidget(plainLabel(tr("This dataflow names no store, dataflow or site of Fabric's."), "muted"));
        }
        const QMap<QString, QStringList> lacking = fabric::lackingIn(dataflow);
        if (!lacking.isEmpty()) {
            rows_->addWidget(
                wrappedLabel(tr("Millrace lacks these. Queries that do not need them still run."), "caption"));
        }
        for (const auto [name, queries] : lacking.asKeyValueRange()) {
            addRow({"unplug", Tone::Warning}, name, queries, new QWidget);
        }
    }

    void addRow(const Glyph& glyph, const QString& title, const QStringList& queries, QWidget* control) {
        QBoxLayout* words = column(nullptr, 0, 2);
        words->addStretch();
        words->addWidget(wrappedLabel(title));
        words->addWidget(wrappedLabel(tr("Used by %1").arg(namesText(queries)), "muted"));
        words->addStretch();
        control->setFixedWidth(46 * gap);
        control->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
        QBoxLayout* line = row(nullptr);
        line->addWidget(new GlyphLabel(glyph));
        line->addLayout(words, 1);
        line->addWidget(control);
        rows_->addLayout(line);
    }

    QWidget* itemBox(ItemKind kind, const QString& id) {
        auto* box = new QComboBox;
        box->setAccessibleName(id);
        box->addItem(tr("Not bound"));
        for (const Item& item : listItems(workspace_)) {
            if (item.kind == kind && (kind != ItemKind::Dataflow || item.name != own_)) {
                box->addItem(icon(itemGlyph(kind)), item.name, item.name);
            }
        }
        box->setCurrentIndex(std::max(0, box->findData(fabric::findItem(workspace_, kind, id).value_or(Item()).name)));
        if (kind != ItemKind::Dataflow) {
            box->addItem(icon({"plus"}), tr("A new %1").arg(nounOf(kind)));
        }
        changes_.emplace_back([=, this](Bindings& bindings) {
            if (box->currentIndex() > 0 && box->currentData().isNull()) {
                const QString name = freeItemName(workspace_, kind, capitalized(nounOf(kind)));
                createItem(workspace_, kind, name);
                box->setItemData(box->currentIndex(), name);
            }
            bindings.bindItem(id,
                              box->currentIndex() == 0 ? QString() : box->currentData().toString() + suffixOf(kind));
        });
        return box;
    }

    QWidget* siteFields(const QString& url) {
        const Bindings::Site site = Bindings(workspace_).site(url);
        auto* folder = new QLineEdit(site.folder);
        auto* library = new QLineEdit(site.library);
        connect(folder->addAction(icon({"folder-open"}), QLineEdit::TrailingPosition), &QAction::triggered, this,
                [this, folder] {
                    pickFolder(workspace_, this, [this, folder](const QString& path) {
                        folder->setText(sources::portablePath(path, workspace_));
                    });
                });
        changes_.emplace_back([=, this](Bindings& bindings) {
            if (!folder->text().isEmpty() && !QFileInfo(QDir(workspace_), folder->text()).isDir()) {
                throw Failure(tr("There is no folder %1.").arg(folder->text()));
            }
            bindings.bindSite(url, {folder->text(), library->text()});
        });
        auto* fields = new QWidget;
        QBoxLayout* layout = row(fields);
        layout->addWidget(captioned(tr("Synced folder"), folder));
        layout->addWidget(captioned(tr("Its place in the site"), library));
        return fields;
    }

    void apply() const {
        Bindings bindings(workspace_);
        for (const auto& change : changes_) {
            change(bindings);
        }
        if (!changes_.empty()) {
            bindings.save();
        }
    }

    QString workspace_;
    QString own_;
    QBoxLayout* rows_;
    std::vector<std::function<void(Bindings&)>> changes_;
};

} // namespace

void openBindings(const Dataflow& dataflow, QWidget* parent, const std::function<void()>& done) {
    auto* dialog = new BindingsDialog(dataflow, parent);
    QObject::connect(dialog, &QDialog::accepted, parent, done);
    dialog->open();
}

QString missingText(const Dataflow& dataflow) {
    try {
        const auto unbound = std::ranges::count_if(requiredBindingsOf(dataflow), [&](const RequiredBinding& required) {
            return (!required.need.kind || isGuid(required.need.id)) &&
                   !fabric::isMet(dataflow.workspace(), required.need);
        });
        const QStringList lacking = fabric::lackingIn(dataflow).keys();
        QStringList parts;
        if (unbound > 0) {
            parts << Dialog::tr("names %1 not bound here")
                         .arg(countText(unbound, "thing of Fabric's that is", "things of Fabric's that are"));
        }
        if (!lacking.isEmpty()) {
            parts << Dialog::tr("uses %1, which Millrace lacks").arg(namesText(lacking));
        }
        return parts.isEmpty() ? QString() : Dialog::tr("This dataflow %1.").arg(parts.join(", and "));
    } catch (const Failure& failure) {
        return failure.toString();
    }
}

} // namespace millrace::ui
