#include "ui/sources/import/enter_data_dialog.h"

#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/table_style.h"
#include "ui/kit/widgets/tool_button.h"
#include "ui/sources/common/add_queries.h"
#include "ui/sources/import/enter_data_model.h"
#include "ui/sources/import/proposal_pane.h"
#include "ui/sources/import/type_menu.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QTableView>
#include <QToolButton>

#include <set>

namespace millrace::ui {
namespace {

/// The M of more would make every edit of the dataflow slow.
constexpr qsizetype mostCells = 30'000;

/// The rows or the columns that are selected, the last first.
std::set<int, std::greater<>> selected(const QTableView& grid, int (QModelIndex::*part)() const) {
    std::set<int, std::greater<>> places;
    for (const QModelIndex& index : grid.selectionModel()->selectedIndexes()) {
        places.insert((index.*part)());
    }
    return places;
}

} // namespace

EnterDataDialog::EnterDataDialog(EditingSession& session, QWidget* parent, std::optional<ExistingImport> existing)
    : Dialog(tr("Enter data"), parent), document_(session.document), existing_(std::move(existing)),
      choices_{.format = sources::Format::Entered}, name_(new QLineEdit), model_(new EnterDataModel(this)),
      grid_(tableView(tr("Cells"))), proposalPane_(new ProposalPane(document_.dataflow())) {
    setDescription(tr("Type, or paste from a spreadsheet. The top row holds the names of the columns."));
    setLook(grid_, "boxed");
    grid_->setModel(model_);
    grid_->setTabKeyNavigation(true);
    grid_->setContextMenuPolicy(Qt::ActionsContextMenu);
    grid_->horizontalHeader()->setDefaultSectionSize(19 * gap);
    grid_->setCurrentIndex(model_->index(0, 0));
    grid_->installEventFilter(this);
    name_->setText(existing_ ? existing_->query : document_.dataflow().uniqueQueryName("Table"));
    name_->setEnabled(!existing_);
    name_->setFixedWidth(30 * gap);
    body()->setSpacing(gap);
    body()->addLayout(commands());
    body()->addWidget(grid_, 1);
    body()->addWidget(proposalPane_);
    addToFooter(proposalPane_->status());
    resize(112 * gap, 74 * gap);
    grid_->setFocus();

    onAccept([this] { apply(); });
    connect(model_, &EnterDataModel::typed, this,
            [this](const QModelIndex& at, const QString& text) { put(at, {{text}}); });
    connect(grid_->horizontalHeader(), &QHeaderView::sectionClicked, this, &EnterDataDialog::chooseType);
    connect(proposalPane_, &ProposalPane::proposed, this,
            [this](const infer::Proposal& proposal) { model_->setTypes(proposal.import.types); });
    connect(proposalPane_, &ProposalPane::failed, this,
            [this](const Failure& failure) { showError(failure.message()); });
    connect(proposalPane_, &ProposalPane::alternativeChosen, this, [this](const infer::Finding& finding) {
        choices_.culture = finding.alternative;
        propose();
    });
    connect(proposalPane_, &ProposalPane::readyChanged, this, [this](bool ready) {
        if (ready && std::exchange(accepting_, false)) {
            Dialog::accept();
        }
    });
    if (existing_) {
        choices_ = infer::choicesOf(existing_->import);
        model_->setCells(choices_.cells);
        propose();
    }
}

QBoxLayout* EnterDataDialog::commands() {
    QBoxLayout* layout = row(nullptr, 0, gap / 2);
    layout->addWidget(captioned(tr("Query name"), name_));
    layout->addStretch();
    const auto add = [&](const QString& text, const char* glyph, const QKeySequence& keys, auto run) {
        auto* action = new QAction(icon({glyph}), text, this);
        action->setShortcut(keys);
        action->setShortcutContext(Qt::WidgetShortcut);
        connect(action, &QAction::triggered, this, run);
        grid_->addAction(action);
        return action;
    };
    const auto paste = [this] { put(grid_->currentIndex(), sources::pastedCells(QApplication::clipboard()->text())); };
    for (QAction* action : {add(tr("Paste"), "clipboard-paste", QKeySequence::Paste, paste),
                            add(tr("Insert row"), "arrow-up", {}, &EnterDataDialog::insertRow),
                            add(tr("Delete rows"), "trash-2", {}, &EnterDataDialog::removeRows),
                            add(tr("Delete columns"), "trash-2", {}, &EnterDataDialog::removeColumns)}) {
        layout->addWidget(toolButton(action), 0, Qt::AlignBottom);
    }
    add(tr("Clear"), "x", QKeySequence::Delete, &EnterDataDialog::clearSelected);
    add(tr("Undo"), "undo-2", QKeySequence::Undo, &EnterDataDialog::undo);
    add(tr("Change type"), "type", Qt::ALT | Qt::Key_Down, [this] { chooseType(grid_->currentIndex().column()); });
    return layout;
}

bool EnterDataDialog::eventFilter(QObject* watched, QEvent* event) {
    const auto* key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event) : nullptr;
    if (watched != grid_ || key == nullptr || (key->key() != Qt::Key_Return && key->key() != Qt::Key_Enter)) {
        return Dialog::eventFilter(watched, event);
    }
    // It is queued behind the cell's commit, which may add the next row.
    const bool confirms = key->modifiers().testFlag(Qt::ControlModifier);
    QMetaObject::invokeMethod(this, [=, this] { confirms ? accept() : moveDown(); }, Qt::QueuedConnection);
    return true;
}

void EnterDataDialog::moveDown() {
    const QModelIndex left = grid_->currentIndex();
    const int below = std::min(left.row() + 1, model_->rowCount() - 1);
    const bool isNew = below >= std::ssize(model_->cells());
    grid_->setCurrentIndex(model_->index(below, isNew ? 0 : left.column()));
}

void EnterDataDialog::change(Cells cells) {
    if (cells != model_->cells()) {
        earlier_.push_back(model_->cells());
        model_->setCells(std::move(cells));
        propose();
    }
}

void EnterDataDialog::undo() {
    if (!earlier_.empty()) {
        model_->setCells(std::move(earlier_.back()));
        earlier_.pop_back();
        propose();
    }
}

void EnterDataDialog::put(const QModelIndex& corner, const Cells& block) {
    const int top = std::max(corner.row(), 0);
    const qsizetype left = std::max(corner.column(), 0);
    Cells cells = model_->cells();
    cells.resize(std::max(std::ssize(cells), std::ssize(block) + top));
    qsizetype width = 0;
    for (size_t i = 0; i < block.size(); ++i) {
        QStringList& row = cells[top + i];
        row.resize(std::max(row.size(), left + block[i].size()));
        std::ranges::copy(block[i], row.begin() + left);
        width = std::max(width, row.size());
    }
    if (width * std::ssize(cells) > mostCells) {
        showError(tr("Enter data holds up to 30,000 cells. Save a larger table as a file, and get that."));
    } else {
        change(std::move(cells));
    }
}

void EnterDataDialog::clearSelected() {
    Cells cells = model_->cells();
    for (const QModelIndex& index : grid_->selectionModel()->selectedIndexes()) {
        if (index.row() < std::ssize(cells) && index.column() < cells[index.row()].size()) {
            cells[index.row()][index.column()].clear();
        }
    }
    change(std::move(cells));
}

void EnterDataDialog::insertRow() {
    Cells cells = model_->cells();
    cells.emplace(cells.begin() + std::clamp<qsizetype>(grid_->currentIndex().row(), 0, std::ssize(cells)));
    change(std::move(cells));
}

void EnterDataDialog::removeRows() {
    Cells cells = model_->cells();
    for (const int row : selected(*grid_, &QModelIndex::row)) {
        if (row < std::ssize(cells)) {
            cells.erase(cells.begin() + row);
        }
    }
    change(std::move(cells));
}

void EnterDataDialog::removeColumns() {
    Cells cells = model_->cells();
    for (const int column : selected(*grid_, &QModelIndex::column)) {
        for (QStringList& row : cells) {
            if (column < row.size()) {
                row.removeAt(column);
            }
        }
    }
    change(std::move(cells));
}

void EnterDataDialog::chooseType(int column) {
    if (column < 0 || column >= std::ssize(model_->types())) {
        return;
    }
    const QPoint at = grid_->viewport()->mapToGlobal(QPoint(grid_->columnViewportPosition(column), 0));
    popUpTypes(this, at, [this, name = model_->types()[column].column](const QString& type) {
        choices_.types[name] = type;
        propose();
    });
}

void EnterDataDialog::propose() {
    accepting_ = false;
    try {
        choices_.cells = sources::enteredTable(model_->cells());
        showError({});
        proposalPane_->propose(choices_);
    } catch (const Failure& failure) {
        proposalPane_->clear();
        model_->setTypes({});
        showError(failure.message());
    }
}

void EnterDataDialog::accept() {
    grid_->setFocus(); // Commits the cell that is being typed.
    if (proposalPane_->isReady()) {
        Dialog::accept();
    } else {
        propose();
        accepting_ = true;
    }
}

void EnterDataDialog::apply() {
    const sources::Import& import = proposalPane_->proposal()->import;
    if (existing_) {
        existing_->changeTo(import, document_);
    } else {
        addQueries(document_, {{name_->text().trimmed(), letText(recipeOf(import))}});
    }
}

} // namespace millrace::ui
