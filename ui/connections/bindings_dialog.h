#pragma once

#include <QString>

#include <functional>

class QWidget;

namespace millrace {
class Dataflow;
}

namespace millrace::ui {

/// Binds what a dataflow from Fabric names to things here, and lists the connectors that it lacks. `done` follows OK.
void openBindings(const Dataflow& dataflow, QWidget* parent, const std::function<void()>& done);

/// What of Fabric's a dataflow still misses, in a sentence. Empty if nothing.
QString missingText(const Dataflow& dataflow);

} // namespace millrace::ui
