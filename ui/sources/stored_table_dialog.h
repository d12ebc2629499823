#pragma once

#include "model/sources/recipe.h"
#include "ui/document/editing_session.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/jobs/job.h"
#include "ui/kit/widgets/row_list.h"

namespace millrace::ui {

class SampleView;

/// Starts a query from a table of one of the workspace's lakehouses or warehouses.
class StoredTableDialog : public Dialog {
public:
    StoredTableDialog(EditingSession& session, QWidget* parent);

private:
    struct NavigatorItem {
        Row row;
        QString table;
        sources::Recipe recipe;
    };

    static std::vector<NavigatorItem> navigatorItemsIn(const QString& workspace);
    void list(std::vector<NavigatorItem> items);
    void choose(const QString& key);

    std::vector<NavigatorItem> items_;
    int chosen_ = 0;
    RowList* tables_;
    SampleView* sample_;
    Job job_;
};

} // namespace millrace::ui
