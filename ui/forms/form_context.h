#pragma once

#include "model/transforms/insertion_point.h"
#include "ui/kit/grid/preview_model.h"
#include "ui/kit/preview/shared_previewer.h"

namespace millrace::ui {

/// The names and types of a preview's columns.
transforms::Sample sampleOf(const Preview& preview, const QStringList& selected);

/// Evaluates M where a form's step will be. It owns all that it needs, so a worker may call it.
struct FormEvaluator {
    Preview evaluate(const QString& m, int rows, const std::stop_token& stop) const;

    transforms::InsertionPoint insertion;
    SharedPreviewer previewer;
};

/// What a form knows of the place of its step and of the table that comes in.
struct FormContext : FormEvaluator {
    FormContext(FormEvaluator evaluator, const Preview& input, const QStringList& selected);

    const FormEvaluator& evaluator() const { return *this; }

    SharedPreview preview; ///< The first rows of the input.
    transforms::Sample sample;
};

/// Writes the step of a form's finished values. Throws a Failure.
using ApplyForm = std::function<void(const transforms::Values&)>;

} // namespace millrace::ui
