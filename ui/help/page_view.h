#pragma once

#include <QTextBrowser>

namespace millrace::ui {

/// Shows a page of the manual in the window's theme, and follows its links.
class PageView : public QTextBrowser {
public:
    PageView();

    /// Selects the next place with this text, starting again from the top if need be. False if there is none.
    bool findNext(const QString& text);

protected:
    void doSetSource(const QUrl& url, QTextDocument::ResourceType type) override;
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void typeset();
};

} // namespace millrace::ui
