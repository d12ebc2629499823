#pragma once

#include "runtime/languages/infer/proposal.h"
#include "ui/document/editing_session.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/sources/import/existing_import.h"

class QLineEdit;
class QTableView;

namespace millrace::ui {

class EnterDataModel;
class ProposalPane;

/// A small table, typed or pasted from a spreadsheet, whose cells go into the M.
class EnterDataDialog : public Dialog {
public:
    EnterDataDialog(EditingSession& session, QWidget* parent, std::optional<ExistingImport> existing = {});

    void accept() override;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    using Cells = std::vector<QStringList>;

    QBoxLayout* commands();
    void moveDown(); ///< A new row is begun at its first cell.
    void change(Cells cells);
    void undo();
    void put(const QModelIndex& corner, const Cells& block);
    void clearSelected();
    void insertRow();
    void removeRows();
    void removeColumns();
    void chooseType(int column);
    void propose();
    void apply();

    Document& document_;
    std::optional<ExistingImport> existing_;
    infer::Choices choices_;
    std::vector<Cells> earlier_;
    bool accepting_ = false; ///< OK was pressed before the types were known.
    QLineEdit* name_;
    EnterDataModel* model_;
    QTableView* grid_;
    ProposalPane* proposalPane_;
};

} // namespace millrace::ui
