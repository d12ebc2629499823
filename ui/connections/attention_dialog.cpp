#include "ui/connections/attention_dialog.h"

#include "model/dataflow/settings.h"
#include "model/fabric/bindings.h"
#include "model/sources/import.h"
#include "model/wording.h"
#include "runtime/connectors/fabric/resolving.h"
#include "runtime/languages/check/attention.h"
#include "ui/connections/data_sources_dialog.h"
#include "ui/document/document.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/dialogs/path_picker.h"
#include "ui/kit/dialogs/store_dialog.h"
#include "ui/kit/text/wording.h"
#include "ui/kit/theme/item_glyph.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>

namespace millrace::ui {
namespace {

using Kind = Requirement::Kind;

class AttentionDialog : public Dialog {
public:
    AttentionDialog(Document& document, const QStringList& importNotes, QWidget* parent)
        : Dialog(tr("Needs attention"), parent), document_(document), workspace_(document.dataflow().workspace()) {
        setDescription(tr("The M stays as it is. Folders and bindings hold for the whole workspace."));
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
            for (const Requirement& each : requirementsOf(document.dataflow())) {
                add(each);
            }
        } catch (const Failure& failure) {
            showError(failure.toString());
        }
        if (!importNotes.isEmpty()) {
            rows_->addWidget(plainLabel(tr("Notes on the import"), "caption"));
            rows_->addWidget(wrappedLabel("•  " + importNotes.join("\n•  ")));
        } else if (rows_->count() == 0) {
            rows_->addWidget(plainLabel(tr("This dataflow needs nothing that is not here."), "muted"));
        }
        resize(112 * gap,
               std::clamp((22 + (8 * rows_->count()) + (3 * int(importNotes.size()))) * gap, 36 * gap, 76 * gap));
        rows_->addStretch(1);
        onAccept([this] { apply(); });
    }

private:
    void add(const Requirement& needed) {
        const QString& subject = needed.subject;
        switch (needed.kind) {
        case Kind::Folder:
            return addRow({"folder"}, subject, needed, folderField(subject));
        case Kind::Workbook:
            return addRow({"file-spreadsheet"}, subject, needed, workbookField());
        case Kind::Item: {
            const ItemKind kind = needed.item.value_or(ItemKind::Lakehouse);
            return addRow(itemGlyph(kind), capitalized(nounOf(kind)) + ' ' + subject, needed, itemBox(kind, subject));
        }
        case Kind::Site:
            return addRow({"globe"}, tr("SharePoint site %1").arg(subject), needed, siteFields(subject));
        case Kind::SignIn:
            return addRow({"plug"}, subject, needed, signInButton(needed));
        case Kind::Function:
            return addRow(
                {"unplug"}, subject, needed,
                wrappedLabel(tr("Millrace lacks it. Read an export of that source, or reach it by ODBC or the web."),
                             "muted"));
        }
    }

    void addRow(Glyph glyph, const QString& title, const Requirement& needed, QWidget* control) {
        if (!needed.isMet(document_.dataflow())) {
            glyph.tone = Tone::Warning;
        }
        QBoxLayout* words = column(nullptr, 0, 2);
        words->addStretch();
        words->addWidget(wrappedLabel(title));
        words->addWidget(wrappedLabel(tr("Used by %1").arg(namesText(needed.queries)), "muted"));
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
            if (item.kind == kind && (kind != ItemKind::Dataflow || item.name != document_.dataflow().name())) {
                box->addItem(icon(itemGlyph(kind)), item.name, item.name);
            }
        }
        box->setCurrentIndex(std::max(0, box->findData(fabric::findItem(workspace_, kind, id).value_or(Item()).name)));
        if (kind != ItemKind::Dataflow) {
            box->addItem(icon({"cloud"}), tr("One in OneLake, ADLS, Azure Blob or S3…"));
            box->addItem(icon({"plus"}), tr("A new %1").arg(nounOf(kind)));
            connect(box, &QComboBox::activated, this, [=, this](int index) {
                if (index == box->count() - 2) {
                    box->setCurrentIndex(0);
                    askForStore(
                        this, workspace_, kind,
                        [=](const QString& folder) {
                            const QString name = QFileInfo(folder).completeBaseName();
                            box->insertItem(index, icon(itemGlyph(kind)), name, name);
                            box->setCurrentIndex(index);
                        },
                        true);
                }
            });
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

    /// With a filter it picks a file, and otherwise a folder.
    QLineEdit* pathField(const QString& path, const QString& fileFilter = {}) {
        auto* field = new QLineEdit(path);
        const auto take = [this, field](const QString& picked) {
            field->setText(sources::portablePath(picked, workspace_));
        };
        connect(field->addAction(icon({"folder-open"}), QLineEdit::TrailingPosition), &QAction::triggered, this,
                [=, this] {
                    fileFilter.isEmpty() ? pickFolder(workspace_, this, take)
                                         : pickFile(fileFilter, workspace_, this, take);
                });
        changes_.emplace_back([=, this](Bindings&) {
            const QFileInfo place(QDir(workspace_), field->text());
            if (!field->text().isEmpty() && !(fileFilter.isEmpty() ? place.isDir() : place.isFile())) {
                throw Failure((fileFilter.isEmpty() ? tr("There is no folder %1.") : tr("There is no file %1."))
                                  .arg(field->text()));
            }
        });
        return field;
    }

    QWidget* folderField(const QString& windowsFolder) {
        QLineEdit* folder = pathField(Bindings(workspace_).folders().value(windowsFolder));
        folder->setAccessibleName(windowsFolder);
        folder->setPlaceholderText(tr("The folder here that stands for it"));
        changes_.emplace_back([=](Bindings& bindings) { bindings.mapFolder(windowsFolder, folder->text()); });
        return folder;
    }

    QWidget* workbookField() {
        workbook_ = pathField(document_.dataflow().settings().workbook(), tr("Workbooks (*.xlsx *.xlsm)"));
        workbook_->setAccessibleName(tr("Workbook"));
        workbook_->setPlaceholderText(tr("The workbook that it reads"));
        return workbook_;
    }

    QWidget* signInButton(const Requirement& needed) {
        auto* button = new QPushButton;
        const auto label = [=, this] {
            button->setText(needed.isMet(document_.dataflow()) ? tr("Change the credential…") : tr("Sign in…"));
        };
        label();
        button->setAutoDefault(false);
        connect(button, &QPushButton::clicked, this,
                [=, this] { openDataSources(document_, this, label, DataSource{needed.subject}); });
        return button;
    }

    QWidget* siteFields(const QString& url) {
        const Bindings::Site site = Bindings(workspace_).site(url);
        QLineEdit* folder = pathField(site.folder);
        folder->setPlaceholderText(tr("None: read it live"));
        auto* library = new QLineEdit(site.library);
        changes_.emplace_back([=](Bindings& bindings) { bindings.bindSite(url, {folder->text(), library->text()}); });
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
        if (const Dataflow& dataflow = document_.dataflow(); workbook_ != nullptr) {
            document_.edit(tr("Choose the workbook"),
                           dataflow.withSettings(dataflow.settings().withWorkbook(workbook_->text())));
        }
    }

    Document& document_;
    QString workspace_;
    QLineEdit* workbook_ = nullptr;
    QBoxLayout* rows_;
    std::vector<std::function<void(Bindings&)>> changes_;
};

} // namespace

void openAttention(Document& document, const QStringList& importNotes, QWidget* parent,
                   const std::function<void()>& done) {
    auto* dialog = new AttentionDialog(document, importNotes, parent);
    QObject::connect(dialog, &QDialog::accepted, parent, done);
    dialog->open();
}

bool needsAttention(const Dataflow& dataflow) {
    try {
        return !unmetRequirementsOf(dataflow).empty();
    } catch (const Failure&) {
        return true; // The dialog shows why.
    }
}

QString missingText(const Dataflow& dataflow) {
    try {
        qsizetype unmet = 0;
        QStringList lacking;
        for (const Requirement& each : requirementsOf(dataflow)) {
            // A store that goes by a name may yet be made.
            const bool canWait = each.kind == Kind::SignIn || (each.kind == Kind::Item && !isGuid(each.subject));
            if (each.kind == Kind::Function) {
                lacking << each.subject;
            } else if (!canWait && !each.isMet(dataflow)) {
                ++unmet;
            }
        }
        QStringList parts;
        if (unmet > 0) {
            parts << Dialog::tr("names %1 not bound here").arg(countText(unmet, "place that is", "places that are"));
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
