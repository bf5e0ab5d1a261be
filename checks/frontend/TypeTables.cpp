// Clang fills a FoldingSet to two nodes a bucket, and hashes a node anew each
// time that a search passes it. The tables are private, so this file is
// compiled with -fno-access-control.
#include "checks/frontend/TypeTables.h"
#include "clang/AST/ASTContext.h"

namespace cohort {

void growTypeTables(clang::ASTContext &Context) {
  // FoldingSet's capacity is twice its buckets. So a table grows fourfold when
  // a quarter of them are in use.
  auto Grow = [](auto &...Tables) {
    ((8 * Tables.size() > Tables.capacity()
          ? Tables.reserve(4 * Tables.capacity() + 1)
          : void()),
     ...);
  };
  Grow(Context.PointerTypes, Context.LValueReferenceTypes,
       Context.RValueReferenceTypes, Context.FunctionProtoTypes,
       Context.TemplateTypeParmTypes, Context.SubstTemplateTypeParmTypes,
       Context.TemplateSpecializationTypes, Context.TagTypes,
       Context.TypedefTypes, Context.DependentNameTypes,
       Context.QualifiedTemplateNames, Context.NamespaceAndPrefixStorages,
       Context.DeclarationNames.CXXConstructorNames,
       Context.DeclarationNames.CXXDestructorNames);
}

} // namespace cohort
