#include "ui/shell/command_layout.h"

#include "ui/forms/transform_menus.h"

namespace millrace::ui {
namespace {

using enum Command;

const MenuEntry divider;

/// The same menu, with the transforms that add a column for those that change one.
MenuEntry adding(MenuEntry entry) {
    if (!entry.transform.isEmpty()) {
        entry.transform.prepend("add:");
    }
    std::ranges::transform(entry.entries, entry.entries.begin(), adding);
    return entry;
}

} // namespace

std::vector<MenuEntry> menuPages() {
    return {
        {"&File",
         {},
         {NewWorkspace, NewDataflow, NewLakehouse, NewWarehouse, NewKqlDatabase, NewShortcut, divider, OpenFolder,
          ImportTemplate, OpenSamples, divider, Save, divider, CloseWorkspace, Quit}},
        {"&Edit", {}, {Undo, Redo, divider, FindCommand, Options}},
        {"&Query", {}, {GetData,         EnterData,          DataSources,    FabricBindings, divider,
                        RenameQuery,     DuplicateQuery,     ReferenceQuery, CreateFunction, DeleteQuery,
                        divider,         CopyQuery,          PasteQueries,   divider,        ManageParameters,
                        SetDestination,  DefaultDestination, divider,        Partitions,     IncrementalRefresh,
                        ManagePartitions}},
        {"&View", {}, {AdvancedEditor, DiagramView, ColumnProfile, ShowTimeline, divider, LightTheme, DarkTheme}},
        {"&Refresh", {}, {Refresh, CancelRefresh, divider, RefreshPreview, divider, RecentRuns, Schedule}},
        {"&Help", {}, {Manual, Tour, divider, MFunctions, KqlFunctions, divider, About}},
    };
}

std::vector<MenuEntry> ribbonPages() {
    const MenuEntry columns{"Columns", "columns-3", {"chooseColumns", "removeColumns", "removeOtherColumns"}};
    const MenuEntry rows{"Rows",
                         "rows-3",
                         {menus::keepRows(), menus::removeRows(), "filterRows", divider, "sortAscending",
                          "sortDescending", "sort", divider, "promoteHeaders"}};
    const MenuEntry combine{"Combine", "merge", {"merge", "mergeAsNew", divider, "append", "appendAsNew"}};
    const MenuEntry table{"Table",
                          "table-2",
                          {"promoteHeaders", "demoteHeaders", divider, "transpose", "reverseRows", divider,
                           "listToTable", "recordToTable", "drillColumn"}};
    const MenuEntry column{"Column",
                           "columns-2",
                           {"renameColumns", "reorderColumns", "moveToEnd", divider, "expandTable", "expandRecord",
                            "expandList", "extractValues"}};
    const MenuEntry destination{
        "Destination",
        "database",
        {SetDestination, DefaultDestination, divider, Partitions, IncrementalRefresh, ManagePartitions}};
    const MenuEntry replace{"Replace", "replace", {"replaceValues", "replaceErrors"}};
    return {
        {"Home",
         {},
         {GetData, EnterData, divider, columns, rows, combine, "groupBy", divider, ManageParameters, destination,
          Options, divider, Refresh, CancelRefresh, RecentRuns}},
        {"Transform",
         {},
         {"groupBy", table, menus::pivot(), divider, menus::dataType(), column, replace, menus::fill(), divider,
          menus::split(), "mergeColumns", menus::format(), menus::extract(), divider, menus::number(), menus::date()}},
        {"Add column",
         {},
         {"customColumn", InvokeFunction, "conditionalColumn", menus::index(), "duplicateColumn", divider,
          "addMergedColumn", adding(menus::format()), adding(menus::extract()), divider, adding(menus::number()),
          adding(menus::date())}},
        {"View", {}, {AdvancedEditor, DiagramView, ColumnProfile, ShowTimeline, divider, LightTheme, DarkTheme}},
    };
}

} // namespace millrace::ui
