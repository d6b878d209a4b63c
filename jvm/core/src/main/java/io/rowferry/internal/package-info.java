/** What the adapters share. It is no API, and may change in any release. */
package io.rowferry.internal;
