#include "ui/destinations/load_settings_form.h"

#include "ui/destinations/mapping_model.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/table_style.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QPushButton>
#include <QStyledItemDelegate>
#include <QTableView>

namespace millrace::ui {
namespace {

/// A drop-down for a cell that has choices, and otherwise a line to type in.
class ChoiceDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& option,
                          const QModelIndex& index) const override {
        const QStringList choices = index.data(MappingModel::choicesRole).toStringList();
        if (choices.isEmpty()) {
            QWidget* line = QStyledItemDelegate::createEditor(parent, option, index);
            setLook(line, "in-row");
            return line;
        }
        auto* box = new QComboBox(parent);
        setLook(box, "in-row");
        box->addItems(choices);
        box->setMaxVisibleItems(16);
        box->setCurrentIndex(-1);
        connect(box, &QComboBox::activated, box, &QWidget::clearFocus);
        return box;
    }

    void updateEditorGeometry(QWidget* editor, const QStyleOptionViewItem& option,
                              const QModelIndex& /*index*/) const override {
        editor->setGeometry(option.rect);
    }
};

/// Enough rows to tell which columns are nested.
std::vector<PreviewColumn> columnsOf(const SharedPreviewer& previewer, const PreviewSubject& subject,
                                     const std::stop_token& stop) {
    constexpr int rows = 20;
    Preview preview = previewer.get().preview(subject, rows, stop);
    if (preview.shape != Preview::Shape::Table) {
        throw Failure(LoadSettingsForm::tr("Only a table can be loaded, and this query gives none."));
    }
    return std::move(preview.columns);
}

} // namespace

LoadSettingsForm::LoadSettingsForm(const Dataflow& dataflow, const Query& query, SharedPreviewer previewer)
    : previewer_(std::move(previewer)),
      present_(query.destinations.empty() ? Destination{.isAutomatic = true} : query.destinations.front()),
      unread_(tr("Reading the query's columns…")), model_(new MappingModel),
      automatic_(new QCheckBox(tr("Use automatic settings"))), method_(new QComboBox), schema_(new QComboBox),
      errors_(new QComboBox), effect_(wrappedLabel({}, "muted")), columns_(tableView(tr("Column mapping"))),
      problems_(wrappedLabel({})), rename_(new QPushButton(tr("Rename for Fabric"))) {
    method_->addItems({tr("Replace"), tr("Append"), tr("Upsert")});
    schema_->addItems({tr("Dynamic"), tr("Fixed")});
    errors_->addItems({tr("Fail the query"), tr("Set them aside")});
    errors_->setCurrentIndex(query.setsErrorsAside ? 1 : 0);
    automatic_->setChecked((present_.isAutomatic || present_.isDefault) && present_.upsertKeys.isEmpty());
    showSettings(present_);
    layOut();

    connect(automatic_, &QCheckBox::clicked, this, &LoadSettingsForm::follow);
    for (const QComboBox* box : {method_, schema_, errors_}) {
        connect(box, &QComboBox::activated, this, &LoadSettingsForm::follow);
    }
    connect(model_, &MappingModel::dataChanged, this, &LoadSettingsForm::showProblems);
    connect(rename_, &QPushButton::clicked, this, [this] {
        automatic_->setChecked(false);
        follow();
        model_->renameForFabric();
    });
    connect(&queryJob_, &Job::failed, this, [this](const Failure& failure) {
        unread_ = failure.message();
        showProblems();
    });
    queryJob_.start([previewer = previewer_, subject = QueryStep{dataflow, query.name}](
                        const std::stop_token& stop) { return columnsOf(previewer, subject, stop); },
                    [this](const std::vector<PreviewColumn>& columns) {
                        unread_.clear();
                        model_->setColumns(columns, present_);
                        showProblems();
                    });
}

void LoadSettingsForm::layOut() {
    model_->setParent(this);
    columns_->setModel(model_);
    columns_->setItemDelegate(new ChoiceDelegate(columns_));
    columns_->setEditTriggers(QAbstractItemView::EditKeyPressed | QAbstractItemView::AnyKeyPressed);
    columns_->setSelectionMode(QAbstractItemView::SingleSelection);
    columns_->setTabKeyNavigation(false);
    columns_->verticalHeader()->hide();
    QHeaderView* header = columns_->horizontalHeader();
    header->setStretchLastSection(false);
    header->setSectionResizeMode(MappingModel::SourceColumn, QHeaderView::Stretch);
    header->setSectionResizeMode(MappingModel::NameColumn, QHeaderView::Stretch);
    header->resizeSection(MappingModel::TypeColumn, 20 * gap);
    header->resizeSection(MappingModel::StoredColumn, 17 * gap);
    header->resizeSection(MappingModel::KeyColumn, 6 * gap);
    setLook(columns_, "boxed");
    connect(columns_, &QTableView::clicked, this, [this](const QModelIndex& cell) {
        if (cell.flags().testFlag(Qt::ItemIsEditable)) {
            columns_->edit(cell);
            if (auto* box = qobject_cast<QComboBox*>(columns_->indexWidget(cell))) {
                box->showPopup();
            }
        }
    });
    rename_->setAutoDefault(false);
    rename_->setToolTip(tr("Millrace stores any name, but Fabric's lakehouse rejects spaces and , ; { } ( ) ="));
    setLook(rename_, "compact");
    effect_->setFixedHeight(2 * effect_->fontMetrics().lineSpacing() + gap / 2);
    effect_->setAlignment(Qt::AlignTop);

    QBoxLayout* boxes = row(nullptr, 0, 2 * gap);
    boxes->addWidget(captioned(tr("Update method"), method_), 1);
    boxes->addWidget(captioned(tr("Schema of the table"), schema_), 1);
    boxes->addWidget(captioned(tr("Rows with errors"), errors_), 1);
    QBoxLayout* foot = row(nullptr);
    foot->addWidget(problems_, 1);
    foot->addWidget(rename_, 0, Qt::AlignTop);
    QBoxLayout* layout = column(this, 0, gap);
    layout->addLayout(boxes);
    layout->addWidget(automatic_);
    layout->addWidget(effect_);
    layout->addWidget(columns_, 1);
    layout->addLayout(foot);
}

void LoadSettingsForm::setTarget(const Target& target) {
    if (target.existingTable != target_.existingTable) {
        existingColumns_.clear();
        tableJob_.cancel();
        if (!target.existingTable.isEmpty()) {
            tableJob_.start([previewer = previewer_, subject = TableFolder{target.existingTable}](
                                const std::stop_token& stop) { return columnsOf(previewer, subject, stop); },
                            [this](std::vector<PreviewColumn> columns) {
                                existingColumns_ = std::move(columns);
                                follow();
                            });
        }
    }
    target_ = target;
    follow();
}

Destination LoadSettingsForm::settings() const {
    if (target_.fixedRules) {
        Destination bound = *target_.fixedRules;
        bound.upsertKeys = present_.isDefault ? present_.upsertKeys : QStringList();
        return bound;
    }
    Destination destination{.method = method_->currentIndex() == Replace ? UpdateMethod::Replace : UpdateMethod::Append,
                            .dynamicSchema = schema_->currentIndex() == 0,
                            .isAutomatic = !isManual()};
    if (isManual()) {
        destination.mappings = unread_.isEmpty() ? model_->mappings() : present_.mappings;
        if (unread_.isEmpty() && destination.mappings.empty()) {
            throw Failure(tr("Tick at least one column to load."));
        }
    }
    if (method_->currentIndex() == Upsert) {
        destination.upsertKeys = unread_.isEmpty() ? model_->keys() : present_.upsertKeys;
        if (destination.upsertKeys.isEmpty()) {
            throw Failure(tr("An upsert needs a key. Tick its columns under Key."));
        }
    }
    return destination;
}

bool LoadSettingsForm::setsErrorsAside() const {
    return errors_->currentIndex() == 1;
}

QStringList LoadSettingsForm::typeChanges() const {
    return model_->typeChanges();
}

void LoadSettingsForm::showSettings(const Destination& destination) {
    const Method method = destination.method == UpdateMethod::Append ? Append : Replace;
    method_->setCurrentIndex(destination.upsertKeys.isEmpty() ? method : Upsert);
    schema_->setCurrentIndex(destination.dynamicSchema ? 0 : 1);
}

bool LoadSettingsForm::isManual() const {
    return !target_.fixedRules && !automatic_->isChecked();
}

void LoadSettingsForm::follow() {
    const bool chooses = isManual() && !target_.isFile;
    if (!chooses) {
        showSettings(target_.fixedRules.value_or(Destination()));
    }
    const int method = method_->currentIndex();
    if (method != Replace) {
        schema_->setCurrentIndex(1);
    }
    const bool fixed = schema_->currentIndex() == 1;
    automatic_->setVisible(!target_.fixedRules);
    method_->setEnabled(chooses);
    schema_->setEnabled(chooses && method == Replace);
    columns_->setColumnHidden(MappingModel::KeyColumn, method != Upsert);

    const QStringList methods{tr("Each refresh replaces all rows at once."),
                              tr("Each refresh adds its rows to those that are there."),
                              tr("A row replaces the one that has its key, or else is added.")};
    QStringList effects{methods.at(method)};
    if (!target_.isFile) {
        effects << (fixed ? tr("It fails if a column does not fit the table's.")
                          : tr("The table takes on the columns below."));
    }
    if (isManual()) {
        effects << tr("Columns that the query gains later do not load.");
    } else if (target_.fixedRules) {
        effects << tr("The default destination's rules cannot be changed.");
    }
    if (setsErrorsAside()) {
        effects << tr("Bad rows go beside it, to a name that ends in _errors.");
    }
    effect_->setText(effects.join(' '));
    model_->setManual(isManual());
    model_->setFixedColumns(fixed ? existingColumns_ : std::vector<PreviewColumn>());
    showProblems();
    emit changed();
}

void LoadSettingsForm::showProblems() {
    constexpr qsizetype shown = 3;
    const QStringList problems = model_->problems();
    const QString more = problems.size() > shown ? tr(" And %1 more.").arg(problems.size() - shown) : QString();
    setLook(problems_, problems.isEmpty() ? "muted" : "warning");
    if (!problems.isEmpty()) {
        problems_->setText(problems.mid(0, shown).join(' ') + more);
    } else if (!unread_.isEmpty()) {
        problems_->setText(unread_);
    } else {
        problems_->setText(isManual() ? tr("Click a type or a name to change it. A new type adds a step to the query.")
                                      : tr("Click a type to change it, which adds a step to the query."));
    }
    rename_->setVisible(model_->needsRenaming() && !target_.fixedRules && !target_.isFile);
}

} // namespace millrace::ui
