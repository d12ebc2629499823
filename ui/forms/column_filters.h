#pragma once

#include "model/transforms/filters.h"
#include "ui/document/editing_session.h"
#include "ui/forms/form_context.h"

namespace millrace::ui {

class PreviewPane;

/// The filters in the headings of a preview: their funnels, their drop-downs, and changing those that are there.
class ColumnFilters : public QObject {
public:
    /// Adds a transform's step after the selected one, or with `ask` opens its form.
    using AddStep = std::function<void(const QString& transform, const transforms::Values& values, bool ask)>;

    ColumnFilters(const EditingSession& session, PreviewPane& preview, AddStep addStep);

private:
    /// Those on the selected step, the nearest first.
    std::vector<transforms::AppliedFilter> filtersOn(const QString& column) const;

    void showFunnels();
    void open(const QString& column, QPoint at);
    void showPopup(const FormContext& context, const std::optional<transforms::AppliedFilter>& earlier, QPoint at);
    void replace(const transforms::AppliedFilter& earlier, const QString& column, const transforms::Values& values);
    void clear(const QString& column);

    Document& document_;
    SharedPreviewer previewer_;
    PreviewPane& preview_;
    AddStep addStep_;
};

} // namespace millrace::ui
