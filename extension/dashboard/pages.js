// The route table: every page and its tabs. A page without tabs has the single tab "".

import { renderFriendAudit, renderPhotoAudit } from "./pages/audit.js";
import { createBrowseRenderer } from "./pages/browse.js";
import { renderProfileCards } from "./pages/cards.js";
import { renderCheckup } from "./pages/checkup.js";
import { renderConfidentFriends } from "./pages/confident.js";
import { renderDrafts } from "./pages/drafts.js";
import { renderExclusions } from "./pages/exclusions.js";
import { renderFixedPhotos } from "./pages/fixed.js";
import { renderHelp } from "./pages/help.js";
import { renderLinks } from "./pages/links.js";
import { renderDataManagement } from "./pages/manage.js";
import { renderOverview } from "./pages/overview.js";
import { renderPlans } from "./pages/plans.js";
import { renderClusters, renderDefaults, renderRelationships } from "./pages/profile.js";
import { renderSortCards } from "./pages/sort.js";
import { renderTopics } from "./pages/topics.js";
import { renderViewAs } from "./pages/view-as.js";
import { renderWelcome } from "./pages/welcome.js";

/**
 * The argument of a page's render function.
 * @typedef {object} View
 * @property {HTMLElement} root The element to render into.
 * @property {import("schema").StatusResponse} status
 * @property {string} account Empty if nothing is stored.
 * @property {string} filter The third part of the route, or "".
 * @property {AbortSignal} signal Aborted when the user navigates away.
 * @property {() => Promise<void>} rerender Renders the current route again.
 */

/**
 * Render functions by page and tab. `allAccounts` hides the account selector; `withoutAccount` lists the tabs
 * that work with no stored account. `renderWithoutDaemon` replaces the tabs of a page that needs no daemon.
 * @type {Record<string, {tabs: Record<string, (view: View) => Promise<unknown>>, allAccounts?: boolean,
 *   withoutAccount?: string[], renderWithoutDaemon?: (view: Pick<View, "root">) => Promise<unknown>}>}
 */
export const PAGES = {
  overview: { tabs: { "": renderOverview }, allAccounts: true },
  checkup: { tabs: { "": renderCheckup } },
  sort: {
    tabs: {
      cards: renderSortCards,
      confident: renderConfidentFriends,
      drafts: renderDrafts,
      plans: renderPlans,
    },
  },
  audit: { tabs: { photos: renderPhotoAudit, friends: renderFriendAudit, fixed: renderFixedPhotos } },
  viewAs: { tabs: { "": renderViewAs } },
  profile: {
    tabs: {
      topics: renderTopics,
      excluded: renderExclusions,
      relationships: renderRelationships,
      clusters: renderClusters,
      defaults: renderDefaults,
      cards: renderProfileCards,
    },
    withoutAccount: ["topics", "defaults", "cards"],
  },
  data: {
    tabs: {
      friends: createBrowseRenderer("friends"),
      groups: createBrowseRenderer("groups"),
      photos: createBrowseRenderer("photos"),
      links: renderLinks,
      manage: renderDataManagement,
    },
    withoutAccount: ["manage"],
  },
  welcome: { tabs: { "": renderWelcome }, allAccounts: true },
  help: { tabs: {}, renderWithoutDaemon: renderHelp },
};
