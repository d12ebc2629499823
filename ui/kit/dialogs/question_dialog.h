#pragma once

#include <QString>

#include <cstdint>

class QBoxLayout;
class QDialog;
class QWidget;

namespace millrace::ui {

enum class Reply : std::uint8_t { Yes, No, Cancel };

/// Asks a question in a modal box, whose buttons say what they do. Without `no` there is only `yes` and Cancel.
Reply askQuestion(QWidget* parent, const QString& question, const QString& detail, const QString& yes,
                  const QString& no = {});

/// Fills a dialog with its words, and returns the row for its buttons.
QBoxLayout* layOutMessage(QDialog& dialog, const QString& heading, const QString& text);

} // namespace millrace::ui
