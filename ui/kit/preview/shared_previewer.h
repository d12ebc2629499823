#pragma once

#include "runtime/load/preview/preview.h"

#include <mutex>

namespace millrace::ui {

/// The Previewer of all panes of a workspace. Starting its engine takes time, so the first worker to ask does that.
class SharedPreviewer {
public:
    const Previewer& get() const {
        const std::scoped_lock lock(state_->mutex);
        if (!state_->previewer) {
            state_->previewer.emplace(true);
        }
        return *state_->previewer;
    }

private:
    struct State {
        std::mutex mutex;
        std::optional<Previewer> previewer;
    };

    std::shared_ptr<State> state_ = std::make_shared<State>();
};

} // namespace millrace::ui
