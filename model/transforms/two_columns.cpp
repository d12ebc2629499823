/// New columns that are made of two dates or times, in the order in which those were selected.

#include "model/failure.h"
#include "model/transforms/families.h"

namespace millrace::transforms {
namespace {

using namespace field;

Transform ofTwo(const QString& id, const QString& title, const QString& name, const QString& hint,
                const std::pair<QString, QString>& labels, const QString& formula) {
    return {.id = id,
            .title = title,
            .icon = "calendar-range",
            .stepName = "Inserted " + name.toLower(),
            .hint = hint,
            .needs = Needs::TwoColumns,
            .columnKind = ColumnKind::Date,
            .fields = {column(labels.first), of(Field::Kind::Column, "second", labels.second), newName()},
            .m = "Table.AddColumn($input, $name, each " + formula + ')',
            .suggest = [name](Values& values, const Sample& sample) {
                values["name"] = sample.unusedName(name);
                values["second"] = sample.selected.value(1);
            }};
}

} // namespace

std::vector<Transform> twoColumnTransforms() {
    Transform days = ofTwo("subtractDays", "Subtract days", "Date subtraction",
                           "Add the days from the second selected date to the first", {"Later date", "Earlier date"},
                           "Duration.Days($convert), Int64.Type");
    days.fields.push_back(flag("convert", {}, "$[column] - $[second]", "Date.From($[column]) - Date.From($[second])"));
    days.derive = [](Values& values, const Sample& sample) {
        values["convert"] = sample.typeOf(values["column"].toString()) != "date" ||
                            sample.typeOf(values["second"].toString()) != "date";
    };

    Transform time = ofTwo("subtractTimes", "Subtract times", "Time subtraction",
                           "Add the duration from the second selected time to the first",
                           {"Later time", "Earlier time"}, "$[column] - $[second], type <<nullable |>>duration");
    time.columnKind = ColumnKind::Time;

    Transform both = ofTwo("combineDateAndTime", "Combine date and time", "Merged date and time",
                           "Add a column that joins a date and a time of day", {"Date", "Time"},
                           "$[column] & $[second], type <<nullable |>>datetime");
    both.icon = "calendar-clock";
    both.columnKind = ColumnKind::Ordered;
    both.derive = [](Values& values, const Sample& sample) {
        const auto typeOf = [&](const char* field) { return sample.typeOfValues(values[field].toString()); };
        if (typeOf("column") == "time") {
            std::swap(values["column"], values["second"]);
        }
        if (!sample.columns.isEmpty() && (typeOf("column") != "date" || typeOf("second") != "time")) {
            throw Failure("Select a column of the type Date and one of the type Time.");
        }
    };
    return {days, time, both};
}

} // namespace millrace::transforms
