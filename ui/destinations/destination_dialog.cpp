#include "ui/destinations/destination_dialog.h"

#include "model/transforms/insertion_point.h"
#include "ui/destinations/destination_picker.h"
#include "ui/destinations/load_settings_form.h"
#include "ui/document/document.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>
#include <QPushButton>

namespace millrace::ui {
namespace {

Dataflow withTypes(const Dataflow& dataflow, const QString& query, const QStringList& changes) {
    if (changes.isEmpty()) {
        return dataflow;
    }
    const auto insertion = transforms::InsertionPoint::after(dataflow, query, resultStep(dataflow.query(query)));
    return insertion.dataflow.withStepAfter(
        query, insertion.step, insertion.dataflow.uniqueStepName(query, "Changed column type"),
        "Table.TransformColumnTypes(" + insertion.input + ", {" + changes.join(", ") + "})");
}

class DestinationDialog : public Dialog {
public:
    DestinationDialog(Document& document, const Query& query, const SharedPreviewer& previewer, QWidget* parent)
        : Dialog(tr("Data destination"), parent), document_(document), query_(query.name),
          picker_(new DestinationPicker(document.dataflow(), query)),
          form_(new LoadSettingsForm(document.dataflow(), query, previewer)), outcome_(wrappedLabel({})) {
        setDescription(tr("Each refresh loads the rows of “%1” here.").arg(query_));
        if (!query.destinations.empty()) {
            present_ = choiceOf(document.dataflow(), query);
            offerRemoval();
        }
        auto* side = new QWidget;
        side->setFixedWidth(36 * gap);
        QBoxLayout* where = column(side, 0, gap);
        where->addWidget(picker_, 1);
        where->addWidget(outcome_);
        QBoxLayout* halves = row(nullptr, 0, 3 * gap);
        halves->addWidget(side);
        halves->addWidget(form_, 1);
        body()->addLayout(halves, 1);
        resize(136 * gap, 74 * gap);

        connect(picker_, &DestinationPicker::changed, this, &DestinationDialog::followPicker);
        connect(form_, &LoadSettingsForm::changed, this, [this] { showError({}); });
        onAccept([this] { apply(); });
        followPicker();
        picker_->setFocus();
    }

private:
    void offerRemoval() {
        auto* remove = new QPushButton(tr("Remove destination"));
        remove->setAutoDefault(false);
        remove->setToolTip(tr("What was loaded stays as it is, and is no longer refreshed."));
        addToFooter(remove);
        connect(remove, &QPushButton::clicked, this, [this] {
            document_.edit(tr("Remove destination"), withoutDestination(document_.dataflow(), query_));
            reject();
        });
    }

    bool staysInPlace() const { return present_ && (!picker_->address() || picker_->address() == present_->address); }

    void followPicker() {
        const QString existing = picker_->existing();
        const bool isFile = picker_->isFile();
        form_->setTarget({picker_->isDefault() ? document_.dataflow().defaultDestination() : std::nullopt, isFile,
                          isFile ? QString() : existing});
        const Address address = picker_->address().value_or(Address());
        const bool mayExist = address.database != Address::Database::None || !picker_->knowsIfItExists();
        setLook(outcome_, (existing.isEmpty() && !mayExist) || staysInPlace() ? "muted" : "warning");
        const QString place = address.text();
        if (address.table.isEmpty() && address.file.isEmpty()) {
            outcome_->clear();
        } else if (mayExist) {
            outcome_->setText(tr("A refresh creates %1, or changes it if it exists.").arg(place));
        } else if (existing.isEmpty()) {
            outcome_->setText(tr("The first refresh creates %1.").arg(place));
        } else if (!address.workbookPart.isEmpty()) {
            setLook(outcome_, "muted");
            outcome_->setText(
                tr("A refresh adds this %1, or replaces its cells. The rest of the workbook stays as it is.")
                    .arg(address.workbookPart.toLower()));
        } else {
            outcome_->setText(staysInPlace() ? tr("Loads to %1.").arg(place)
                                             : tr("%1 exists already. A refresh changes it.").arg(place));
        }
    }

    /// Appends and upserts may share a table. With a replace among them, one load would undo another.
    void checkNoOtherQueryLoadsIt(const DestinationChoice& choice) const {
        const auto replaces = [](const Destination& destination) {
            return destination.method == UpdateMethod::Replace && destination.upsertKeys.isEmpty();
        };
        const Dataflow& dataflow = document_.dataflow();
        for (const Query& other : dataflow.queries()) {
            for (const Destination& destination : other.destinations) {
                const std::optional<Address> address = addressOf(dataflow, destination, other.name);
                if (other.name != query_ && address && choice.address && address->clashesWith(*choice.address) &&
                    (replaces(destination) || replaces(choice.settings))) {
                    throw Failure(
                        tr("The query “%1” already loads this table. Two can share one only if neither replaces it.")
                            .arg(other.name));
                }
            }
        }
    }

    void apply() {
        picker_->check();
        DestinationChoice choice{picker_->address(), form_->settings(), picker_->csv(), form_->setsErrorsAside()};
        choice.settings.allowCreation = staysInPlace() ? present_.value_or(choice).settings.allowCreation
                                                       : picker_->isFile() || picker_->existing().isEmpty();
        checkNoOtherQueryLoadsIt(choice);
        const Dataflow edited =
            withDestination(withTypes(document_.dataflow(), query_, form_->typeChanges()), query_, choice);
        picker_->prepare();
        document_.edit(tr("Set destination"), edited);
    }

    Document& document_;
    const QString query_;
    std::optional<DestinationChoice> present_;
    DestinationPicker* picker_;
    LoadSettingsForm* form_;
    QLabel* outcome_;
};

} // namespace

void openDestinationDialog(Document& document, const SharedPreviewer& previewer, QWidget* parent) {
    if (document.applyDraft() && document.selectedQuery() != nullptr) {
        (new DestinationDialog(document, *document.selectedQuery(), previewer, parent))->open();
    }
}

} // namespace millrace::ui
