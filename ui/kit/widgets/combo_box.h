#pragma once

class QComboBox;

namespace millrace::ui {

/// A box that is no wider for a long item.
QComboBox* comboBox();

} // namespace millrace::ui
