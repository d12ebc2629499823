#pragma once

#include <QString>
#include <functional>
#include <vector>

class QBoxLayout;

/// What a notice and a banner have in common.
namespace millrace::ui {

/// Something that the user can do about a message.
struct Remedy {
    QString label;
    std::function<void()> apply;
};

/// A message may quote a value of any length, and must not push the rest of the window aside.
QString shortenedMessage(const QString& text);

/// Fills a layout with a button for each remedy, in place of those that it had.
void replaceButtons(QBoxLayout* layout, const std::vector<Remedy>& remedies, const char* look);

} // namespace millrace::ui
