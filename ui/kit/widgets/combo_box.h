#pragma once

class QComboBox;

namespace millrace::ui {

/// A box that is no wider for a long item.
QComboBox* comboBox();

/// Adds an item for each culture, such as "Dutch (Netherlands), nl-NL", whose data is its code.
void addCultures(QComboBox& box);

} // namespace millrace::ui
