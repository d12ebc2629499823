#pragma once

#include "model/completion/signature.h"
#include "model/completion/suggestions.h"

#include <QWidget>

class QLabel;

namespace millrace::ui {

class RowList;

/// Floats under the caret with the signature of the call around it, and what could be written there.
/// It never takes the focus.
class AssistPopup : public QWidget {
    Q_OBJECT

public:
    explicit AssistPopup(QWidget* editor);

    /// Hides if there is nothing to show. `line` is the place on the screen that must not be covered.
    void present(const std::optional<completion::Signature>& signature, std::vector<completion::Suggestion> suggestions,
                 bool choosesFirst, const QRect& line);

    bool suggests() const { return isVisible() && !suggestions_.empty(); }

    /// Null unless a suggestion is chosen.
    const completion::Suggestion* current() const;
    void moveBy(int rows);

signals:
    void clicked();

private:
    void showHelp();

    std::vector<completion::Suggestion> suggestions_;
    std::optional<completion::Signature> signature_;
    QRect line_;
    QLabel* declaration_;
    RowList* list_;
    QLabel* help_;
};

} // namespace millrace::ui
