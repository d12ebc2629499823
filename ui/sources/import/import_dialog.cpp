#include "ui/sources/import/import_dialog.h"

#include "ui/kit/grid/preview_grid.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/sources/common/add_queries.h"
#include "ui/sources/common/sample_view.h"
#include "ui/sources/import/format_picker.h"
#include "ui/sources/import/import_settings.h"
#include "ui/sources/import/proposal_pane.h"
#include "ui/sources/import/type_menu.h"

#include <QBoxLayout>
#include <QDir>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>

namespace millrace::ui {
namespace {

using sources::Format;
using sources::Import;
using sources::Part;

bool isFolder(const QString& path, const Dataflow& dataflow) {
    return QFileInfo(QDir(dataflow.workspace()), path).isDir();
}

QString titleFor(const infer::Choices& choices, const Dataflow& dataflow) {
    static const QStringList byFormat = {"Text/CSV", "Excel workbook", "Parquet", "JSON", "JSON Lines", "XML"};
    return choices.extension || isFolder(choices.path, dataflow)
               ? QObject::tr("Combine files")
               : byFormat.at(int(choices.format.value_or(infer::formatOf(choices.path))));
}

QListWidgetItem* itemFor(const Part& part) {
    static const QStringList glyphs = {"sheet", "table-2", "scan", "table-2", "braces", "brackets"};
    static const QStringList kinds = {"Sheet", "Table", "Named range", "List of records", "Record", "List of values"};
    auto* item = new QListWidgetItem(icon({glyphs.at(int(part.kind))}), infer::partName(part));
    item->setToolTip(plainToolTip(kinds.at(int(part.kind)) + ": " + item->text()));
    item->setData(Qt::AccessibleDescriptionRole, kinds.at(int(part.kind)));
    return item;
}

/// Throws a Failure for the first that would be misread.
std::vector<Import> checkedImports(const std::vector<infer::Choices>& all, const infer::Context& context) {
    std::vector<Import> imports;
    for (const infer::Choices& choices : all) {
        const infer::Proposal proposal = infer::propose(choices, infer::Depth::EveryRow, context);
        if (proposal.has(infer::Finding::Severity::Problem)) {
            throw Failure(infer::partName(proposal.import.part) + ": " + proposal.findings[0].text);
        }
        imports.push_back(proposal.import);
    }
    return imports;
}

} // namespace

ImportDialog::ImportDialog(EditingSession& session, infer::Choices choices, QWidget* parent,
                           std::optional<ExistingImport> existing)
    : Dialog(titleFor(choices, session.document.dataflow()), parent), document_(session.document),
      existing_(std::move(existing)), choices_(std::move(choices)), path_(new QLineEdit),
      settings_(new ImportSettings(choices_, document_.dataflow().culture())), navigator_(new QListWidget),
      sample_(new SampleView(session.previewer, document_.dataflow().folder())),
      proposalPane_(new ProposalPane(document_.dataflow())) {
    setLook(navigator_, "boxed");
    navigator_->setAccessibleName(tr("Navigator"));
    navigator_->setIconSize({iconSize, iconSize});
    navigator_->setFixedWidth(26 * gap);
    navigator_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    navigator_->hide();
    QBoxLayout* panes = row(nullptr);
    panes->addWidget(navigator_);
    panes->addWidget(sample_, 1);
    body()->setSpacing(gap + (gap / 2));
    body()->addWidget(pathRow());
    body()->addWidget(settings_);
    body()->addLayout(panes, 1);
    body()->addWidget(proposalPane_);
    addToFooter(proposalPane_->status());
    resize(136 * gap, 80 * gap);
    setFocus(); // Nothing needs typing, and Enter is then OK.

    connect(settings_, &ImportSettings::changed, this, &ImportDialog::propose);
    connect(navigator_, &QListWidget::currentRowChanged, this, &ImportDialog::showPart);
    connect(navigator_, &QListWidget::itemChanged, navigator_,
            qOverload<QListWidgetItem*>(&QListWidget::setCurrentItem));
    connect(&sample_->grid(), &PreviewGrid::typeMenuRequested, this, &ImportDialog::chooseType);
    connect(proposalPane_, &ProposalPane::proposed, this, &ImportDialog::present);
    connect(proposalPane_, &ProposalPane::readyChanged, okButton(), &QWidget::setEnabled);
    connect(proposalPane_, &ProposalPane::slow, sample_, &SampleView::showWaiting);
    connect(proposalPane_, &ProposalPane::failed, sample_, &SampleView::showFailure);
    connect(proposalPane_, &ProposalPane::alternativeChosen, settings_, &ImportSettings::takeAlternative);
    connect(&others_, &Job::slow, sample_, &SampleView::showWaiting);
    connect(&others_, &Job::failed, this, [this](const Failure& failure) {
        propose();
        showError(failure.message());
    });
    propose();
}

ImportDialog::ImportDialog(EditingSession& session, const RemoteCopy& remote, QWidget* parent)
    : ImportDialog(session, infer::Choices{.path = remote.path}, parent) {
    remote_ = remote;
    path_->parentWidget()->hide();
    setDescription(remote.address);
}

QWidget* ImportDialog::pathRow() {
    const Dataflow& dataflow = document_.dataflow();
    const bool folder = choices_.extension || isFolder(choices_.path, dataflow);
    choices_.path = sources::portablePath(choices_.path, dataflow.workspace());
    path_->setText(choices_.path);
    path_->setAccessibleName(folder ? tr("Folder") : tr("File"));
    path_->addAction(icon({folder ? "folder" : "file-text"}), QLineEdit::LeadingPosition);
    auto* browse = new QPushButton(tr("Browse…"));
    browse->setAutoDefault(false);
    connect(path_, &QLineEdit::editingFinished, this, [this] { setPath(path_->text()); });
    connect(browse, &QPushButton::clicked, this, [this, folder, workspace = dataflow.workspace()] {
        const Format format = choices_.format.value_or(infer::formatOf(choices_.path));
        pickPath(folder ? std::nullopt : std::optional(format), QFileInfo(QDir(workspace), choices_.path).path(), this,
                 [this, workspace](const QString& path) { setPath(sources::portablePath(path, workspace)); });
    });
    auto* widget = new QWidget;
    QBoxLayout* layout = row(widget);
    layout->addWidget(path_, 1);
    layout->addWidget(browse);
    return widget;
}

void ImportDialog::setPath(const QString& path) {
    if (path.isEmpty() || path == choices_.path) {
        path_->setText(choices_.path);
        return;
    }
    path_->setText(path);
    choices_.path = path;
    if (!existing_) {
        choices_.part.reset();
    }
    parts_.clear();
    navigator_->clear();
    propose();
}

void ImportDialog::propose() {
    others_.cancel();
    showError({});
    proposalPane_->propose(choices_);
}

void ImportDialog::present(const infer::Proposal& proposal) {
    const Format format = proposal.import.format;
    settings_->present(proposal);
    listParts(proposal);
    sample_->grid().setEditing(format == Format::Parquet ? Editing::None : Editing::Types);
    sample_->load(recipeOf(proposal.import));
}

void ImportDialog::listParts(const infer::Proposal& proposal) {
    const QSignalBlocker notTheUsers(navigator_);
    if (parts_ != proposal.parts) {
        parts_ = proposal.parts;
        partChoices_.assign(parts_.size(), {});
        navigator_->clear();
        for (const Part& part : parts_) {
            QListWidgetItem* item = itemFor(part);
            if (parts_.size() > 1 && !existing_) {
                item->setCheckState(Qt::Unchecked);
            }
            navigator_->addItem(item);
        }
    }
    shownPart_ = int(std::ranges::find(parts_, proposal.import.part) - parts_.begin());
    navigator_->setCurrentRow(shownPart_);
    navigator_->setVisible(parts_.size() > 1 || proposal.import.format == Format::Excel);
}

void ImportDialog::showPart(int row) {
    if (row < 0 || row == shownPart_ || parts_.empty()) {
        return;
    }
    partChoices_.at(shownPart_) = {choices_.headerRow, choices_.types};
    choices_ = choicesFor(row);
    shownPart_ = row;
    propose();
}

infer::Choices ImportDialog::choicesFor(int part) const {
    infer::Choices choices = choices_;
    choices.part = parts_.at(part);
    if (part != shownPart_) {
        choices.headerRow = partChoices_.at(part).headerRow;
        choices.types = partChoices_.at(part).types;
    }
    return choices;
}

void ImportDialog::chooseType(int column, QPoint at) {
    popUpTypes(this, at, [this, name = sample_->grid().preview().columns.at(column).name](const QString& type) {
        choices_.types[name] = type;
        propose();
    });
}

std::vector<infer::Choices> ImportDialog::tickedParts() const {
    std::vector<infer::Choices> ticked;
    for (int row = 0; row < navigator_->count(); ++row) {
        if (navigator_->item(row)->checkState() == Qt::Checked) {
            ticked.push_back(choicesFor(row));
        }
    }
    return ticked;
}

void ImportDialog::accept() {
    setPath(path_->text());
    if (!proposalPane_->isReady()) {
        return;
    }
    const Import& shown = proposalPane_->proposal()->import;
    const std::vector<infer::Choices> ticked = tickedParts();
    if (ticked.empty() || (ticked.size() == 1 && ticked[0].part == shown.part)) {
        apply({shown});
        return;
    }
    okButton()->setEnabled(false);
    others_.start(
        [ticked, context = proposalPane_->context()](const std::stop_token& stop) {
            return checkedImports(ticked, {context.workspace, context.culture, stop});
        },
        [this](const std::vector<Import>& imports) { apply(imports); });
}

void ImportDialog::apply(const std::vector<Import>& imports) {
    okButton()->setEnabled(true);
    onAccept([this, imports] {
        if (existing_) {
            existing_->changeTo(imports[0], document_);
            return;
        }
        std::vector<NewQuery> queries;
        for (Import import : imports) {
            const bool byPart = !import.part.path.isEmpty() &&
                                (imports.size() > 1 || (import.format == Format::Excel && !import.extension));
            const QString name = byPart                ? import.part.path.last()
                                 : remote_.m.isEmpty() ? queryNameFor(import)
                                                       : remote_.queryName;
            import.origin = remote_.m;
            if (import.extension && !remote_.m.isEmpty()) {
                import.noFilesError = sources::noFilesErrorFor(remote_.queryName, *import.extension);
            }
            queries.push_back({name, letText(recipeOf(import))});
        }
        addQueries(document_, queries);
    });
    Dialog::accept();
}

} // namespace millrace::ui
