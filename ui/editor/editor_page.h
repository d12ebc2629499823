#pragma once

#include "ui/editor/workbench.h"

#include <QWidget>

class QSplitter;

namespace millrace::ui {

class FormulaPane;
class GetData;
class InvokedColumns;
class Notice;
class PreviewPane;
class QueryCommands;
class QueryMarks;
class QuerySettings;
class TransformCommands;

/// The selected query of a document: its M, its preview and its settings.
class EditorPage : public QWidget {
    Q_OBJECT

public:
    /// `below` is a pane of the caller's, shown under the preview.
    EditorPage(Workbench workbench, QueryMarks& marks, QWidget* below);
    ~EditorPage() override;

    FormulaPane& formula() const { return *formula_; }
    PreviewPane& preview() const { return *preview_; }
    GetData& getData() const { return *getData_; }
    QueryCommands& queryCommands() const { return *queryCommands_; }
    QWidget& diagram() const { return *diagram_; }

    /// Reads the sources again.
    void reload();

private:
    void layOut(QWidget* below);
    void showSelection();
    void grant(const Want& want);

    Workbench workbench_;
    Document& document_;
    FormulaPane* formula_;
    PreviewPane* preview_;
    std::unique_ptr<InvokedColumns> invokedColumns_; ///< Its steps are custom columns too, so it claims them first.
    std::unique_ptr<TransformCommands> transforms_;
    std::unique_ptr<GetData> getData_;
    std::unique_ptr<QueryCommands> queryCommands_;
    QuerySettings* settings_;
    QWidget* diagram_;
    Notice* empty_;
    QSplitter* panes_;
    std::optional<Place> previewed_;
    QByteArray previewedMashup_;
};

} // namespace millrace::ui
