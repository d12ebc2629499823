#include "ui/preview/step_changes_pane.h"

#include "ui/kit/grid/preview_grid.h"
#include "ui/kit/preview/preview_pane.h"

namespace millrace::ui {

StepChangesPane::StepChangesPane(const EditingSession& session, PreviewPane& preview)
    : DetailPane(tr("Close the changes")), document_(session.document), previewer_(session.previewer),
      preview_(preview), detail_(new PreviewGrid(tr("Changes"))) {
    addBody(detail_);
    connect(&preview, &PreviewPane::loaded, this, &StepChangesPane::compare);
}

void StepChangesPane::setActive(bool active) {
    setVisible(active);
    compare();
}

void StepChangesPane::compare() {
    job().cancel();
    preview_.grid().cells().setChanges({});
    if (isHidden() || preview_.shown() == nullptr) {
        return;
    }
    const StepRef& place = document_.selection();
    setTitle({"file-diff"}, tr("What “%1” changes").arg(place.step.isEmpty() ? tr("Result") : place.step));
    showNote({});
    job().start([previewer = previewer_, subject = QueryStep{document_.dataflow(), place.query, place.step}](
                    const std::stop_token& stop) { return previewer.get().changes(subject, stop); },
                [this](const StepChanges& changes) { present(changes); });
}

void StepChangesPane::present(const StepChanges& changes) {
    preview_.grid().cells().setChanges(changes);
    if (changes.detail.rows.empty()) {
        showNote(changes.summary);
        return;
    }
    setTitle({"file-diff"}, changes.summary);
    detail_->clear();
    detail_->setPreview(changes.detail);
    showBody(detail_);
}

} // namespace millrace::ui
