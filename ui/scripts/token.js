// In localStorage, since Community Cloud drops an app's own cookies.
export default function ({ setStateValue }) {
  const bytes = crypto.getRandomValues(new Uint8Array(32))
  let token = Array.from(bytes, byte => byte.toString(16).padStart(2, "0")).join("")
  try {
    const kept = localStorage.getItem("plainplan-visitor")
    if (/^[0-9a-f]{64}$/.test(kept)) token = kept
    else localStorage.setItem("plainplan-visitor", token)
  } catch (refused) {
    console.warn("Storage is off, so this visit's chats end with it.", refused)
  }
  setStateValue("told", token)
}
